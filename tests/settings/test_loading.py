import shutil
from pathlib import Path

import pytest

from masthead.errors import InputError
from masthead.local_models import DEFAULT_LOCAL_MODEL
from masthead.settings.staffing import OPENAI_EMBEDDING, OPENAI_FAST, OPENAI_SMART, require_keys

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_option_then_environment_then_dotenv_then_toml(folder):
    def smart(model=None, **exported):
        return folder.settings(**exported).team(model).smart

    folder.write("masthead.toml", '[models]\nsmart = "openai:toml"')
    assert smart() == ("openai:toml",)
    folder.write(".env", "\ufeffexport SMART_LLM = 'openai:dotenv'  # mine\r\n")
    assert smart() == smart(SMART_LLM="") == ("openai:dotenv",)
    assert smart(SMART_LLM="openai:exported") == ("openai:exported",)
    assert smart("option", SMART_LLM="groq:exported") == ("groq:option",)


def test_the_defaults_follow_from_the_keys(folder):
    alone = folder.settings().team()
    assert alone.smart == alone.fast == (f"local:{DEFAULT_LOCAL_MODEL}",)
    assert alone.engines == (("duckduckgo",),)

    keyed = folder.settings(OPENAI_API_KEY="k", TAVILY_API_KEY="k").team()
    assert (keyed.fast, keyed.smart) == ((OPENAI_FAST,), (OPENAI_SMART,))
    assert keyed.embedding == OPENAI_EMBEDDING
    assert keyed.engines == (("tavily",),)


def test_each_model_is_small_or_not_and_has_a_window_of_its_own(folder):
    def sizes(**settings):
        team = folder.settings(
            SMART_LLM="openai:big,ollama:mid", FAST_LLM="local:a/b", **settings
        ).team()
        return [(team.is_small(model), team.window_of(model)) for model in team.smart + team.fast]

    assert sizes() == [(False, 64_000), (False, 4096), (True, 4096)]
    assert sizes(MASTHEAD_PROFILE="local") == [(True, 4096)] * 3
    assert sizes(MASTHEAD_PROFILE="hosted", MASTHEAD_CONTEXT_WINDOW="9000") == [(False, 9000)] * 3


def test_documents_do_not_go_to_openai_when_prompts_do_not(folder):
    team = folder.settings(OPENAI_API_KEY="k", FAST_LLM="Ollama:qwen3:8b").team()
    assert team.smart == ("ollama:qwen3:8b",)
    assert team.embedding.startswith("local:")
    assert folder.settings(EMBEDDING="None").team().embedding is None
    assert folder.settings(EMBEDDING="huggingface:a/b").team().embedding == "local:a/b"


def test_fallbacks_and_the_planners_own_model(folder):
    settings = folder.settings(SMART_LLM="openai:a, groq:b", STRATEGIC_LLM="openai:planner")
    assert settings.team().models_for("writer", "smart") == ("openai:a", "groq:b")
    assert settings.team().models_for("editor", "smart") == ("openai:planner",)
    assert settings.team("ollama:c").models_for("editor", "smart") == ("ollama:c",)


@pytest.mark.parametrize(
    ("retriever", "lanes"),
    [
        ("Tavily, arxiv, SearXNG, openalex", (("tavily", "searx"), ("arxiv",), ("openalex",))),
        ("tavily+baidu,duckduckgo", (("tavily", "duckduckgo"), ("baidu",))),
        ("arxiv", (("arxiv",),)),
        ("exa,bing,bing", (("bing",),)),
    ],
)
def test_engines_form_lanes(folder, retriever, lanes):
    settings = folder.settings(RETRIEVER=retriever)
    assert settings.team().engines == lanes
    assert settings.team(web=False).engines == ()


@pytest.mark.parametrize(
    ("exported", "words"),
    [
        ({"SMART_LLM": "deepseek:d"}, "DEEPSEEK_API_KEY"),
        ({"SMART_LLM": "ollama:o", "EMBEDDING": "openai:e"}, "OPENAI_API_KEY"),
        ({"RETRIEVER": "tavily"}, "TAVILY_API_KEY"),
        ({"RETRIEVER": "tavilly"}, "Did you mean tavily"),
        ({"RETRIEVER": "exa"}, "no engine that Masthead has"),
        ({"SMART_LLM": "opnai:m"}, "Did you mean openai"),
        ({"FAST_LLM": "openai:"}, "FAST_LLM"),
        ({"OPENAI_BASE_URL": "localhost:8000"}, "OPENAI_BASE_URL"),
        ({"MASTHEAD_CONTEXT_WINDOW": "big"}, "MASTHEAD_CONTEXT_WINDOW"),
        ({"MASTHEAD_MODEL_TIMEOUT": "soon"}, "MASTHEAD_MODEL_TIMEOUT"),
        ({"MASTHEAD_PROFILE": "tiny"}, "MASTHEAD_PROFILE"),
    ],
)
def test_a_missing_or_wrong_variable_is_named(folder, exported, words):
    with pytest.raises(InputError, match=words):
        settings = folder.settings(**exported)
        require_keys(settings.team(), settings.access())


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ("[run]\nsectoins = 3", "run.sectoins in masthead.toml .* Did you mean sections"),
        ("sections = 3", r"belongs under \[run\]"),
        ("[modles]", "Did you mean models"),
        ("[run]\nsections = 0", "run.sections"),
        ("[agents.factcheker]\nconcurrency = 1", "Did you mean fact_checker"),
        ("[limits.tavly]", "Did you mean tavily"),
        ("[limits.openai]\nrequest_per_minute = 1", "Did you mean requests_per_minute"),
        ('[[specialists]]\nname = "Reviewer"\ninstructions = "x"', "no other agent"),
        ('[databases.a]\nurl = "postgresql://${NOT_SET}"', "NOT_SET"),
        ("[run\n", "line 1"),
    ],
)
def test_a_mistake_in_the_toml_gets_one_line(folder, toml, words):
    folder.write("masthead.toml", toml)
    with pytest.raises(InputError, match=words) as caught:
        folder.settings().team()
    assert "\n" not in str(caught.value)


def test_what_is_not_supported_is_named(folder):
    folder.write(".env", "SCRAPER=bs\nTEMPERATURE=0.4\nEXA_API_KEY=\nSMART_LMM=x\nMY_APP=1\n")
    unsupported, misspelt = folder.settings(RETRIEVER="serper,tavily", USER_AGENT="x").warnings
    assert unsupported.endswith(": SCRAPER, TEMPERATURE, the engine serper.")
    assert "SMART_LMM" in misspelt and "SMART_LLM" in misspelt


def test_keys_reach_the_access_and_nothing_else(folder):
    shutil.copy(EXAMPLES / "masthead.toml", folder.path)
    shutil.copy(EXAMPLES / "env.example", folder.path / ".env")
    secrets = {
        "OPENAI_API_KEY": "sk-first",
        "SALES_PASSWORD": "p@ss/word",
        "TICKETS_TOKEN": "t0ken-1",
    }
    settings = folder.settings(AWS_SECRET_ACCESS_KEY="not-ours", **secrets)
    access, team = settings.access(), settings.team()

    assert access.get("OPENAI_API_KEY") == "sk-first"
    assert "not-ours" not in access.model_dump_json()
    assert access.databases["sales"].url == "postgresql://reader:p%40ss%2Fword@db.example.com/sales"
    assert access.endpoints["tickets"].headers == {"Authorization": "Bearer t0ken-1"}
    assert access.endpoints["tickets"].url.endswith("{product}")
    assert [tool.name for tool in team.tools] == [
        "sales",
        "tickets",
        "wiki.search_pages",
        "wiki.get_page",
    ]
    assert team.agents["fact_checker"].concurrency == 4
    for secret in secrets.values():
        assert secret not in team.model_dump_json() + repr(settings) + repr(access)
        assert access.redact(secret) == "***"
