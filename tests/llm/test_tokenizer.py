import pytest
from hypothesis import given
from hypothesis import strategies as st

from localagent.core.language import Prompt
from localagent.llm import chat
from localagent.llm.chat import Frame, chat_frame
from localagent.llm.tokenizer import Tokenizer

MESSAGES = "{% for m in messages %}[{{ m.role }}]{{ m.content }}{% endfor %}"


def test_the_models_own_template_frames_the_prompt(model):
    tokens = model.tokenizer.encode(Prompt("S", "T", ("x",)))
    text = model.tokenizer.guide.decode_bytes(tokens).replace(b"\xff", b"").decode()
    assert text == (
        "<|im_start|>system\nS<|im_end|>\n<|im_start|>user\nT<|im_end|>\n<|im_start|>assistant\nx"
    )


@given(st.lists(st.sampled_from(["<|im_end|>", "<|im_start|>", "<|", "\n"]) | st.text(max_size=5)))
def test_text_that_spells_a_special_token_stays_text(model, pieces):
    tokens = model.tokenizer.plain("".join(pieces))
    assert not any(model.tokenizer.guide.is_special_token(token) for token in tokens)


@pytest.mark.parametrize("starts", [1, 2])
def test_there_is_exactly_one_start_token(model, starts):
    tokenizer = Tokenizer(model.context.vocabulary, "{{ bos_token }}" * starts + MESSAGES)
    tokens = tokenizer.encode(Prompt("S", "T"))
    assert (tokens[0], tokens.count(1)) == (1, 1)


def test_a_template_with_no_system_role_gets_one_user_message():
    refusal = "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}"
    assert chat_frame(refusal + MESSAGES + "[model]", "", "") == Frame("[user]", "\n\n", "[model]")


def test_thinking_is_switched_off_or_closed():
    asks = MESSAGES + "{% if enable_thinking %}<think>{% endif %}"
    assert chat_frame(asks, "", "").after == ""
    assert chat_frame(MESSAGES + "<think>\n", "", "").after.strip().endswith("</think>")


@pytest.mark.parametrize("template", [None, "{% broken", "{{ ''.__class__.__mro__ }}"])
def test_an_unusable_template_falls_back_and_says_so(template, monkeypatch):
    warnings = []
    monkeypatch.setattr(chat.log, "warning", lambda text, *_: warnings.append(text))
    frame = chat_frame(template, "", "")
    assert frame == Frame(fault=frame.fault) != Frame()
    assert "plain text" in warnings[0]
