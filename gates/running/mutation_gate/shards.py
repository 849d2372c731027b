"""Puts together what the jobs of one `parallel:` found, so that the score is that of all their mutants."""

import json
from pathlib import Path

import msgspec

from forge.diff import Diff
from gates.running.mutation_gate.records import Measurement, MutantStatus, Record, identity
from rules.codes import catalogue
from rules.errors import MergeguardError
from rules.text import listed, one_line, quoted, shortened

_FILE_NAME = "mutation_gate.json"
_MOST_BYTES = 64 * 1024 * 1024
_RUN_AGAIN = "Run every shard on this commit, each with `--reports` in a folder of its own below this one."


def combined(folder: Path, diff: Diff) -> Measurement:
    shards = {file: _read(file) for file in sorted(folder.rglob(_FILE_NAME))}
    if not shards:
        raise MergeguardError(f"There is no {_FILE_NAME} below {quoted(folder)}.", _RUN_AGAIN)
    for file, shard in shards.items():
        if shard.change != identity(diff):
            raise MergeguardError(f"{quoted(file)} is the result for another change.", _RUN_AGAIN)
    found = sorted(shard.shard for shard in shards.values())
    total = found[0][1]
    if len(found) != total or found != [(number, total) for number in range(1, total + 1)]:
        names = listed((f"{number}/{count}" for number, count in found), most=10)
        raise MergeguardError(f"Each shard is needed once, but {quoted(folder)} holds {names}.", _RUN_AGAIN)
    every = list(shards.values())
    return msgspec.structs.replace(
        every[0],
        shard=(1, 1),
        mutants=_own([shard.mutants for shard in every]),
        reached_mutants=_own([shard.reached_mutants for shard in every]),
        notes=list(dict.fromkeys(note for shard in every for note in shard.notes)),
    )


def _own(parts: list[list[Record]]) -> list[Record]:
    records = (record for part in parts for record in part if record.status is not MutantStatus.OTHER_SHARD)
    return sorted(records, key=lambda record: (record.path, record.line, record.id))


def _read(file: Path) -> Measurement:
    try:
        if file.stat().st_size > _MOST_BYTES:
            raise MergeguardError(f"{quoted(file)} is larger than {_MOST_BYTES >> 20} MiB.", _RUN_AGAIN)
        document = json.loads(file.read_bytes())
        if document["outcome"] == "error":
            said = shortened(one_line(str(document["findings"][0]["message"])), 400)
            raise MergeguardError(f"The shard {quoted(file)} could not decide: {said}", "See that job's log.")
        shard = msgspec.convert(document, Measurement)
        if all(note.code in catalogue() for note in shard.notes) and document["mutants"] is not None:
            return shard
    except (OSError, ValueError, LookupError, TypeError, RecursionError, msgspec.ValidationError):
        pass
    raise MergeguardError(f"{quoted(file)} is not a whole result of the mutation gate.", _RUN_AGAIN)
