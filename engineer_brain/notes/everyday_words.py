"""The words of any coding prompt, in the singular. A name made of these alone may not be meant as a name."""

_ENGLISH = """
    a about after again all also an and any are as ask at back bad be before best better big both but by can could day
    do does done down each end every few first for from get go good has have he help her here his how i idea if in
    into is it its just know last later let like list long look made make many mark may me more most much must my
    need new next no not note now of off old on once one only open or other our out over own part people please
    question quick same see set she should small so some step still such take tell than that the their them then there
    these they thing this those time to today too top try two up us use used very want was way we week were what when
    where which while who why will with without work working would yes you your
"""
_CODING = """
    access account action add admin agent alert analysis api app application architecture argument array async auth
    authentication backend base bash basic batch benchmark block body branch breaking browser bug build button cache
    caching call case change changelog check ci class clean cleanup cli client code coding column command comment
    commit common component condition config configuration conflict connection console constant container content
    context control convention core coverage create css current custom dark data database date db debt debug
    debugging default delete dependency deploy deployment description design detail dev development diff directory
    doc docstring document documentation draft e2e edge edit endpoint engineering entry env environment error event
    example exception export failing failure feature field file filter fix fixture flag flaky flow folder form format
    formatting framework frontend function general getting git guide guideline handler handling header health helper
    hint home hook html http id image implementation import index info injection input install installation
    integration interface issue item job json key known language layer layout leak level library limit line link lint
    linting load local lock log logging logic login loop main management manager map memory menu merge message method
    metric middleware migration misc mock mode model module monitoring name naming network null number object option
    order output overview package page pagination parameter parser password patch path pattern performance permission
    pipeline plan point pool pr practice problem process prod production project prompt property pull push query
    queue race rate read readme rebase refactor refactoring reference regex release remove repo report repository
    request requirement resource response result retry return review route rule run running schema scratch screen
    script search security server service session setting setup shell source spec sql stack staging standard start
    started state status storage store string structure style suite summary support system table tag task team tech
    template test testing text thread ticket timeout tip todo token tool trace type ui unit update upgrade url user
    util validation value variable version view warning web worker workflow write yaml zone
"""
_TOOLS = """
    c c# c++ docker git github gitlab go java javascript kotlin linux node php python react ruby rust swift typescript
"""
LANGUAGES_AND_TOOLS = frozenset(_TOOLS.split())
"""Everyday words that always have a capital, which therefore says nothing."""
_WORDS = frozenset(f"{_ENGLISH} {_CODING} {_TOOLS}".split())
_PLAIN_ENGLISH = frozenset(_ENGLISH.split())


def is_plain_english(word: str) -> bool:
    """Return whether a word, in any case, is one of the commonest of the language, which name no topic."""
    return word.lower() in _PLAIN_ENGLISH or word.lower().removesuffix("s") in _PLAIN_ENGLISH


def is_everyday(word: str) -> bool:
    """Return whether a word in lower case and in the singular, or the verb that it is a form of, is an everyday one."""
    stem = word.removesuffix("ing").removesuffix("ed")
    return word in _WORDS or f"{word}s" in _WORDS or (stem != word and (stem in _WORDS or f"{stem}e" in _WORDS))
