"""Translates GPT Researcher's `task.json` and `.env` into Masthead's options."""

from collections.abc import Iterable
from typing import Any

from masthead.errors import InputError

TASK_KEYS = {
    "query": "question",
    "max_sections": "sections",
    "publish_formats": "formats",
    "include_human_feedback": "approve",
    "max_plan_revisions": "plan_revisions",
    "max_draft_revisions": "review_rounds",
    "source_urls": "urls",
    "query_domains": "domains",
}
# Keys of GPT Researcher's web server and single agent, which Masthead ignores with a warning.
_UNSUPPORTED_TASK_KEYS = """
    agent complement_source_urls config_path document_urls headers max_fact_check_revisions
    max_search_results max_subtopics mcp_configs mcp_enabled mcp_strategy report_format report_type
    role task_id tone
"""
_UNSUPPORTED_VARIABLES = """
    AGENT_ROLE AZURE_OPENAI_API_VERSION BING_API_KEY BOCHA_API_KEY BROWSE_CHUNK_MAX_LENGTH
    COMPRESSION_THRESHOLD CONFIG_PATH CURATE_SOURCES DEEP_RESEARCH_BREADTH DEEP_RESEARCH_CONCURRENCY
    DEEP_RESEARCH_DEPTH EMBEDDING_KWARGS EMBEDDING_PROVIDER EXA_API_KEY FAST_LLM_MODEL
    FAST_TOKEN_LIMIT FIRECRAWL_API_KEY FIRECRAWL_SERVER_URL GOOGLE_CX_KEY IMAGE_GENERATION_ENABLED
    IMAGE_GENERATION_MAX_IMAGES IMAGE_GENERATION_MODEL IMAGE_GENERATION_STYLE LANGCHAIN_API_KEY
    LANGCHAIN_ENDPOINT LANGCHAIN_PROJECT LANGCHAIN_TRACING_V2 LLM_KWARGS LLM_PROVIDER
    LLM_TEMPERATURE MAX_ITERATIONS MAX_SCRAPER_WORKERS MAX_SUBTOPICS MCP_AUTO_TOOL_SELECTION
    MCP_SERVERS MCP_STRATEGY MEMORY_BACKEND NCBI_API_KEY NEXT_PUBLIC_GPTR_API_URL
    OLLAMA_EMBEDDING_MODEL OPENAI_API_VERSION OPENAI_EMBEDDING_MODEL OPENROUTER_LIMIT_RPS
    PROMPT_FAMILY REASONING_EFFORT REPORT_SOURCE RETRIEVER_ENDPOINT SCRAPER SCRAPER_RATE_LIMIT_DELAY
    SEARCHAPI_API_KEY SERPER_API_KEY SIMILARITY_THRESHOLD SMART_LLM_MODEL SMART_TOKEN_LIMIT
    STRATEGIC_TOKEN_LIMIT SUMMARY_TOKEN_LIMIT TEMPERATURE USER_AGENT VERBOSE XQUIK_API_KEY
"""
# Other programs use these variables too, so they count only if they stand in `.env`.
_SHARED_NAMES = ("LANGCHAIN_", "CONFIG_PATH", "USER_AGENT", "VERBOSE")
UNSUPPORTED_ENGINES = frozenset(
    {"bocha", "brave", "custom", "exa", "mcp", "pubmed_central", "searchapi"}
    | {"semantic_scholar", "serper", "xquik"}
)


def unsupported_variables(in_file: Iterable[str], exported: Iterable[str]) -> list[str]:
    ours = (n for n in exported if not n.startswith(_SHARED_NAMES) and not n.endswith("_KEY"))
    return sorted({*in_file, *ours} & set(_UNSUPPORTED_VARIABLES.split()))


def translate_task(task: dict[str, Any], doc_path: str) -> tuple[dict[str, Any], list[str]]:
    """The task in the keys of `RunOptions`, and the keys that were set aside."""
    ignored = [key for key in task if key in _UNSUPPORTED_TASK_KEYS.split()]
    ours = {TASK_KEYS.get(key, key): value for key, value in task.items() if key not in ignored}

    if isinstance(switches := ours.get("formats"), dict):
        ours["formats"] = [name for name, on in switches.items() if _is_on(on, "publish_formats")]
    follow = ours.pop("follow_guidelines", None)
    if follow is None and "query" in task and ours.get("guidelines"):
        ignored.append("guidelines (without follow_guidelines: true)")
    if not _is_on("query" not in task if follow is None else follow, "follow_guidelines"):
        ours.pop("guidelines", None)

    other_name = ours.pop("report_source", None)
    source = ours.pop("source", None) or other_name
    if source:
        kind = source.strip().lower() if isinstance(source, str) else ""
        if kind not in {"web", "local", "hybrid"}:
            raise InputError("source in the task file should be web, local or hybrid.")
        ours.setdefault("web", kind != "local")
        if kind != "web":
            ours.setdefault("docs", [doc_path])
    return ours, ignored


def _is_on(value: object, key: str) -> bool:
    word = str(value).lower() if isinstance(value, str | int) else ""
    if word not in {"true", "false", "yes", "no", "1", "0"}:
        raise InputError(f"{key} in the task file takes true or false.")
    return word in {"true", "yes", "1"}
