"""python -m tensormorph."""

import json
from pathlib import Path

import pytest
import torch
import transformers
from reading import read
from tensormorph.__main__ import main

TUNED = Path(__file__).resolve().parents[3] / "internal" / "demo" / "tuned"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def test_a_prompt_is_one_step() -> None:
    assert main([str(TUNED), "47+38=", "--dtype", "float32"]) == 0
    run = read("run.tmrun")
    assert (len(run.steps), run.head["model"]) == (1, str(TUNED))
    assert run.values("lm_head", "output").dtype == torch.float32


def test_a_batch_generates_and_ends_with_gradients(capsys: pytest.CaptureFixture[str]) -> None:
    options = ["--generate", "5", "--backward", "--level", "stats", "--budget", "20MiB", "-o", "my run.tmrun"]
    assert main([str(TUNED), "reverse 5 2 9 1:", "47+38=", *options]) == 0
    printed = capsys.readouterr()
    assert printed.out == " 1 9 2 5\n85\n"
    assert "tmorph 'my run.tmrun'" in printed.err
    run = read("my run.tmrun")
    assert len(run.steps) == 6
    assert run.steps[-1]["tokens"]["mask"][1][-3:] == [1, 0, 0]
    assert "values" not in run.capture("model.layers.0.self_attn.q_proj", "param_grad", "weight")


def test_a_small_budget_is_told_in_the_commands_own_words(capsys: pytest.CaptureFixture[str]) -> None:
    assert main([str(TUNED), "47+38=", "--backward", "--budget", "200KiB"]) == 0
    warning = "tmorph-trace: warning: The budget of 200 KiB lowered the level to tiles in step 0."
    assert f"{warning} To keep more, raise --budget.\n" in capsys.readouterr().err


def test_a_classifier_keeps_its_head(capsys: pytest.CaptureFixture[str]) -> None:
    config = transformers.BertConfig(vocab_size=464, hidden_size=12, intermediate_size=8, num_hidden_layers=1)
    transformers.BertForSequenceClassification(config).save_pretrained("classifier")
    transformers.AutoTokenizer.from_pretrained(TUNED).save_pretrained("classifier")
    assert main(["classifier", "sort", "--backward"]) == 0
    assert read("run.tmrun").values("classifier", "param_grad", "weight").any()
    assert main(["classifier", "sort", "--generate", "1"]) == 1
    assert "does not generate" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["./absent", "x"], "does not exist"),
        ([str(TUNED.parent), "x"], "has no config.json"),
        ([str(TUNED / "model.safetensors"), "x"], "is a file"),
        ([str(TUNED), "x", "--device", "abacus"], "cannot use the device abacus"),
        ([str(TUNED), "", "--backward"], "nothing to predict"),
        ([str(TUNED), "x", "--live", "nonsense"], "is not a URL"),
        ([str(TUNED), "x", "--chat"], "no chat template"),
        ([str(TUNED), "x", "--generate", "70"], "has room for 64"),
        ([str(TUNED), "x", "-o", "absent/run.tmrun"], "its folder does not exist"),
    ],
)
def test_bad_input(capsys: pytest.CaptureFixture[str], arguments: list[str], message: str) -> None:
    assert main(arguments) == 1
    assert message in capsys.readouterr().err
    assert not Path("run.tmrun").exists()


def test_a_models_own_code_is_not_run_unasked(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    Path("config.json").write_text(json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}))
    Path("own.py").write_text("open('ran', 'w').close()")
    assert main([str(tmp_path), "x"]) == 1
    assert "add --trust-remote-code" in capsys.readouterr().err
    assert not Path("ran").exists()
