"""What a trial is given: its flags, the input's records and the way to match them."""

import json

import pytest
from typer.testing import CliRunner

from kafkasim import InputError
from kafkasim.cli import app
from kafkasim.spec.loader import load_scenario, parse_action
from kafkasim.trial.habits import expectations
from kafkasim.trial.inputs import Input, read_lines, read_template
from kafkasim.trial.matching import read_match
from kafkasim.trial.outputs import FileOutputs, Output
from kafkasim_protocol.records.batch import Record

COPY = "--reads in --writes out"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (f"{COPY} python app.py", "put -- before"),
        ("--writes out -- app", "give either --reads"),
        ("--reads in -- app", "give either --writes"),
        ("--reads in --writes in -- app", "must not be the topic of --reads"),
        ("--reads a,b --writes out -- app", "--reads: a topic's name"),
        ("--reads in --handled . -- app", "not a plain file"),
        (f"{COPY} --promise never -- app", "--promise: must be"),
        (f"{COPY} --match regex:( -- app", "pattern is not valid"),
        (f"{COPY} --match header -- app", "--match: must be"),
        (f"{COPY} --strike freze -- app", "did you mean freeze"),
        (f"{COPY} --template [1] -- app", "--template: has no {id} in it"),
        (f"{COPY} --outage soon -- app", "--outage: "),
        (f"{COPY} --junit missing/junit.xml -- app", "cannot be written"),
        (f"{COPY} --instances 2 --kafka-port 9092 -- app", "cannot be shared"),
        ("--sent ids --writes out --bad-record x -- app", "no effect without --reads"),
        (f"no-such-scenario {COPY} -- app", "no such file"),
    ],
)
def test_bad_flags_get_one_message_and_leave_nothing(tmp_path, flags, message):
    result = CliRunner().invoke(app, ["trial", "--logs", str(tmp_path), *flags.split()])
    assert isinstance(result.exception, InputError)
    assert message in str(result.exception)
    assert list(tmp_path.iterdir()) == []


def test_the_junit_report_may_not_take_the_scenarios_place(tmp_path):
    (path := tmp_path / "cluster.yaml").write_text("cluster: {}")
    flags = f"{path} {COPY} --logs {tmp_path} --junit {path} -- app"
    result = CliRunner().invoke(app, ["trial", *flags.split()])
    assert "is the scenario itself" in str(result.exception)


def test_neither_a_scenario_nor_an_action_can_name_a_command():
    with pytest.raises(InputError, match="command"):
        load_scenario({"topics": {}, "command": ["true"]})
    with pytest.raises(InputError, match="trial"):
        parse_action({"action": "trial", "command": ["true"]}, 1)


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n\r\n"), ("\n", "\r")])
def test_each_line_of_a_file_gets_an_id_however_it_was_saved(tmp_path, start, newline):
    lines = ['{"order": {"id": 7}, "who": "Zoë"}', '{"sum": 1.5}', "plain {id} #{n}", ""]
    (path := tmp_path / "orders").write_bytes((start + newline.join(lines)).encode())
    records = [Input(read_lines(str(path), "order.id")).record(n) for n in range(4)]
    assert [record.key for record in records] == [b"73100000%d" % n for n in (1, 2, 3, 4)]
    assert json.loads(records[0].value) == {"order": {"id": 731000001}, "who": "Zoë"}
    assert json.loads(records[1].value) == {"sum": 1.5, "order": {"id": "731000002"}}
    assert records[2].value == b"plain 731000003 #3"
    assert json.loads(records[3].value)["order"] == {"id": 731000004}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{}\n\n{"a": }\n', "line 3: has no {id} in it, and is not JSON: Expecting value"),
        (b"{}\n[1]\n", "line 2: has no {id} in it, and is not a JSON object"),
        (b'{}\n{"a": "\xe9"}', "line 2: is not UTF-8"),
        (b"[" * 100_000, "line 1: has no {id} in it, and is not JSON"),
        (b"\n", "has no records"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, data, message):
    (path := tmp_path / "orders").write_bytes(data)
    with pytest.raises(InputError) as refusal:
        read_lines(str(path), "id")
    assert message in str(refusal.value)


def test_fresh_ids_do_not_match_an_earlier_run():
    usual = Input([read_template("{id}", "id", "")])
    fresh = usual.with_fresh_ids()
    assert fresh.number_of(*fresh.ids_in(f"invoice-{fresh.id_of(41)}-a")) == 41
    assert fresh.ids_in(usual.id_of(41)) == []


@pytest.mark.parametrize(
    ("how", "part"),
    [
        ("KEY", "k"),
        ("header:Order", "h"),
        ("header:order", None),
        ("json:a.b", "7"),
        ("json:$.a.b", "7"),
        ("json:a.b.c", None),
        (r'regex:"b": (\d+)', "7"),
        ("regex:z", None),
    ],
)
def test_a_match_finds_its_part_of_a_record(how, part):
    record = Record(0, 0, b"k", b'{"a": {"b": 7}}', ((b"Order", b"h"),))
    assert read_match(how).part_of(record) == part


def outputs(*contents):
    return [Output("id", "out/0", 0, 0, content) for content in contents]


def test_a_duplicate_in_the_first_run_is_not_required_of_later_ones():
    once, doubled, filtered = expectations([outputs(1), outputs(2, 2), []])
    assert [(e.least, e.most) for e in (once, doubled, filtered)] == [(1, 1), (1, 2), (0, 1)]
    assert [e.least for e in expectations([outputs(1, 1), outputs(2, 2)])] == [2, 2]


def test_a_repeated_output_does_not_stand_in_for_a_missing_one():
    (both,) = expectations([outputs(1, 2)])
    assert not both.is_met_by(outputs(1, 1), by_content=True)
    assert both.is_met_by(outputs(3, 4), by_content=False)


def test_only_whole_lines_that_are_new_count(tmp_path):
    (path := tmp_path / "ids").write_bytes(b"old\n")
    file = FileOutputs([str(path)], lambda: 0, str.split)
    path.write_bytes(b"old\na\r\n\nb")
    assert [output.id for output in file.news()] == ["a"]
    path.write_bytes(b"old\na\r\n\nbc\n")
    assert [output.id for output in file.news()] == ["bc"]
    path.write_bytes(b"\xef\xbb\xbfd\n")
    assert [output.id for output in file.news()] == ["d"]
