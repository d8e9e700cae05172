site_name: engineer-brain
site_description: A living engineering profile, standups and reviews from your repositories
strict: true
hooks: [scripts/site_pages.py]  # index.md, contributing.md and license.md come from the top of the repository
watch: [README.md, CONTRIBUTING.md]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

# The site asks no other host for anything, so it has no web font, and no repo_url, whose badge calls the code host.
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: {icon: material/weather-night, name: Dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: {icon: material/weather-sunny, name: Light}
  icon:
    logo: material/brain
extra_css: [site.css]
extra_javascript: [site.js]

plugins:
  - search:
      separator: '[\s\-,:!=\[\]()"`/]+|\.(?!\d)'
      pipeline: [trimmer]  # no stop words: `why` and `--as-of` are names here

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.saneheaders
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 4}

nav:
  - Start:
      - Overview: index.md
      - quick-start.md
      - install.md
      - doctor.md
      - privacy.md
  - Guides:
      - Reports:
          - standup.md
          - quarterly.md
          - reports.md
          - reflect.md
          - away.md
          - reviewers.md
          - dashboard.md
          - posting.md
          - schedules.md
          - model.md
      - Profile:
          - brain.md
          - expertise.md
          - technologies.md
          - scan.md
          - evidence.md
      - Assistants:
          - assistants.md
          - hooks.md
          - library.md
          - mcp.md
      - Services:
          - services.md
          - code-hosts.md
          - trackers.md
          - calendar.md
      - Notes:
          - inbox.md
          - notes.md
          - recall.md
          - notes-over-time.md
          - proposals.md
          - meetings.md
          - mounts.md
          - notes-upkeep.md
          - dashboard-notes.md
          - second-machine.md
          - notion.md
          - hosted.md
      - Teams:
          - team.md
          - team-server.md
  - Reference:
      - commands.md
      - team-commands.md
      - settings.md
      - platforms.md
      - workflows.md
      - commit-types.md
      - report-formats.md
      - note-formats.md
      - limits.md
      - benchmarks.md
  - Development:
      - Contributing: contributing.md
      - architecture.md
      - adding-an-assistant.md
      - extending.md
      - Licence: license.md
