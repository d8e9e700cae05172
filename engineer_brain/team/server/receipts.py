"""Applies a request once, however often it comes. Its receipt commits with its change."""

import json
import re
from collections.abc import Callable
from dataclasses import asdict
from typing import TypeVar

from sqlalchemy import select

from engineer_brain.connections.issued import sha256_hex
from engineer_brain.core.errors import InputError
from engineer_brain.team import wire
from engineer_brain.team.server import events, memories
from engineer_brain.team.server.models import ReceiptRow
from engineer_brain.team.server.problems import ApiError
from engineer_brain.team.server.scope import Caller, TeamScope

Target = TypeVar("Target", str, int)
"""What a request's path names: an initiative's key, or a memory's number."""
WriteRequest = TypeVar("WriteRequest", wire.Remember, wire.Correct, wire.Restore, wire.Forget, wire.Resend)


def apply_once(
    caller: Caller,
    change: Callable[[TeamScope, Target, WriteRequest], memories.Outcome],
    target: Target,
    request: WriteRequest,
) -> wire.Written:
    """Run `change` and keep a receipt, or answer from the receipt if the request's id is known."""
    request_id = request.request_id
    if request_id is not None and not re.fullmatch(r"[\w-]{8,64}", request_id, re.ASCII):
        raise InputError("The request id is not 8 to 64 letters, digits, - or _.", "Use a UUID.")
    fingerprint = _fingerprint(target, request)
    with caller.scope(write=True) as scope:
        receipt = None
        if request_id:
            receipt = scope.scalar(select(ReceiptRow).where(ReceiptRow.request_id == request_id))
        if receipt:
            if receipt.fingerprint not in (fingerprint, ""):
                raise ApiError("conflict", "Another request had this id.", "Make a new id for each request.")
            action = receipt.action
            memory = memories.find_memory(scope, receipt.memory)
        else:
            action, memory = change(scope, target, request)
            if request_id:
                scope.add(
                    ReceiptRow(request_id=request_id, fingerprint=fingerprint, action=action, memory=memory.number)
                )
        written = wire.Written(action or "unchanged", events.memory_record(memory), replayed=receipt is not None)
    if action == "erased":
        caller.database.purge_erased()
    return written


def _fingerprint(target: Target, request: WriteRequest) -> str:
    """Return the hash by which a receipt knows its request again.

    It covers the name of the request's class. Empty fields are left out, so it stays the same when a version adds one.
    """
    fields = {name: value for name, value in asdict(request).items() if value}
    return sha256_hex(json.dumps([type(request).__name__, target, fields], sort_keys=True, default=str))
