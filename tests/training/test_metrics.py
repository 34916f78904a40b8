import json
import subprocess
import sys

import penman
import pytest
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.training.metrics import Metric

from amr_gs_allen.training.metrics import Smatch

CAT, DOG = "(r / run-02 :ARG0 (c / cat :wiki -))", "(r / run-02 :ARG0 (d / dog))"


def test_counts_add_up_over_batches_until_reset(caplog):
    metric = Smatch()
    metric([penman.decode(DOG)], [CAT])
    metric(["(broken", CAT], [CAT, CAT])
    expected = {"smatch": 16 / 24, "smatch_precision": 8 / 9, "smatch_recall": 8 / 15}
    assert metric.get_metric() == metric.get_metric(reset=True) == expected
    assert "1 unreadable" in caplog.text
    assert metric.get_metric() == dict.fromkeys(expected, 0)


def test_from_a_config():
    metric = Metric.from_params(
        Params({"type": "smatch", "fine_grained": True, "ignore_wiki": True})
    )
    metric([DOG], [CAT])
    scores = metric.get_metric()
    assert (scores["smatch"], scores["concepts"], scores["srl"]) == (0.75, 0.5, 2 / 3)
    with pytest.raises(ConfigurationError, match="unknown solver"):
        Smatch(solver="fast")


def test_a_lower_bound_is_not_passed_off_as_exact():
    metric = Smatch(work_limit=0)
    metric(["(a / x :op1 (b / y))"], ["(a / y :op1 (b / x))"])
    assert (metric.get_metric()["smatch"], metric.get_metric()["smatch_upper_bound"]) == (0.5, 1)


WORKER = f"""
import json, sys, datetime, torch.distributed as dist
from amr_gs_allen.training.metrics import Smatch
rank, wait = int(sys.argv[1]), datetime.timedelta(seconds=120)
dist.init_process_group("gloo", init_method=sys.argv[2], rank=rank, world_size=2, timeout=wait)
metric = Smatch()
for pred in [[{DOG!r}], [{CAT!r}] * 2][rank]:
    metric([pred], [{CAT!r}])
    own = metric.get_metric()["smatch"]
print(json.dumps([own, metric.get_metric(reset=True)["smatch"]]))
dist.destroy_process_group()
"""


def test_workers_with_unequal_batches_sum_their_counts_at_reset(tmp_path):
    store = (tmp_path / "store").as_uri()
    workers = [
        subprocess.Popen([sys.executable, "-c", WORKER, rank, store], stdout=subprocess.PIPE)
        for rank in "01"
    ]
    results = [json.loads(worker.communicate()[0].splitlines()[-1]) for worker in workers]
    assert results == [[6 / 9, 26 / 29], [1, 26 / 29]]
