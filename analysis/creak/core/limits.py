"""Input limits. A file that exceeds one is rejected. All are far above hand-written code."""

MAX_FILE_BYTES = 10_000_000
FILE_SIZE_ERROR = f"larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB"

MAX_CLASS_NESTING = 50
CLASS_NESTING_ERROR = f"classes are nested deeper than the limit of {MAX_CLASS_NESTING}"

# CPU time. Valid Java takes about 0.2 s per megabyte.
PARSE_SECONDS, PARSE_SECONDS_PER_MEGABYTE = 2, 3
