"""The analysis of one file, as a worker process runs it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from creak.core.file_history import FileHistory
from creak.core.results import Detail, FileResult
from creak.core.rule_id import RuleId
from creak.core.source import decode_source
from creak.core.units import Unit
from creak.inference.bundle import Bundle
from creak.util.errors import SourceError, wrap_source_errors
from creak.util.serialization import encode_json
from creak.workspace.result_cache import CacheEntry, compute_key
from creak.workspace.source_file import SourceFile

JobOutput = tuple[CacheEntry, Sequence[Unit]]  # units only for Detail.INDEXED


class Job(Struct, kw_only=True):
    file: SourceFile
    history: FileHistory | None
    detail: Detail
    key_prefix: bytes
    key: bytes  # of the contents at lookup time
    cached_result: bytes | None = None  # if only the units are needed
    cached_metrics: bytes | None = None  # if only the history has changed


def run_job(bundles: Mapping[Path | None, Bundle], use_cache: bool, job: Job) -> JobOutput:
    try:
        with wrap_source_errors():
            return _analyze_file(job, bundles[job.file.settings.model], use_cache)
    except SourceError as error:
        return _create_error_output(job, str(error))


def create_crash_output(job: Job) -> JobOutput:
    return _create_error_output(job, "the worker process died, possibly out of memory")


def _create_error_output(job: Job, message: str) -> JobOutput:
    return CacheEntry(result=encode_json(FileResult.from_error(job.file.display_path, message))), ()


def _analyze_file(job: Job, bundle: Bundle, use_cache: bool) -> JobOutput:
    # Imported here: a fully cached run loads neither the grammar nor onnxruntime.
    from creak.java.comments import has_generated_header
    from creak.java.parsed_file import parse_file

    file, history, detail = job.file, job.history, job.detail
    path, settings = file.display_path, file.settings
    if job.cached_result:
        text = decode_source(file.read_contents(), settings.encoding)
        return CacheEntry(result=job.cached_result), parse_file(text, file.path.stem).units

    from creak.engine.analyzer import analyze_source
    from creak.engine.rescoring import can_rescore, pack_metrics, rescore_with_history
    from creak.inference.models import load_models

    models = load_models(bundle, use_cache)
    if job.cached_metrics and history:
        analysis = rescore_with_history(
            path, job.cached_metrics, settings=settings, models=models, history=history
        )
        result = encode_json(analysis.to_result(detail))
        return CacheEntry(result=result, key=job.key, depends_on_history=True), ()

    contents = file.read_contents()
    key = compute_key(job.key_prefix, contents)  # the file may have changed since the lookup
    text = decode_source(contents, settings.encoding)
    needs_units = detail in (Detail.INDEXED, Detail.METRICS)
    if not (needs_units or settings.check_generated) and has_generated_header(text):
        skipped = FileResult(
            path=path, model=bundle.manifest.name, with_history=bool(history), generated=True
        )
        return CacheEntry(result=encode_json(skipped), key=key), ()

    analysis = analyze_source(
        path, text, settings=settings, models=models, history=history, detail=detail
    )
    omits_risk = analysis.is_test and detail is not Detail.METRICS
    history_rules = bundle.rules_with_history - ({RuleId.DEFECT_RISK} if omits_risk else set())
    depends_on_history = bool(history and history_rules)
    has_metrics = depends_on_history and detail is not Detail.INDEXED and can_rescore(bundle)
    entry = CacheEntry(
        result=encode_json(analysis.to_result(detail)),
        key=key,
        depends_on_history=depends_on_history,
        metrics=pack_metrics(analysis) if has_metrics else None,
    )
    return entry, [scored.unit for scored in analysis.units] if detail is Detail.INDEXED else ()
