from amr_gs_allen.amr.transforms.senses import Senses


def through(method, example, graph):
    case = example("x", graph)
    return [node.label for node in method(case.graph, case.sentence).nodes]


def test_only_a_sense_that_comes_back_is_removed(example):
    senses = Senses()
    concepts = ["go-02", "go-02", "go-01", "work", "work-01", "work-01"]
    senses.fit([example("x", f"(x / {concept})") for concept in concepts])
    graph = '(a / go-02 :op1 (b / go-01) :op2 (c / work-01) :op3 "go-02")'
    assert through(senses.apply, example, graph) == ["go", "go-01", "work-01", "go-02"]
    graph = '(a / go :op1 (b / go-01) :op2 (c / work) :op3 "go")'
    assert through(senses.restore, example, graph) == ["go-02", "go-01", "work", "go"]


def test_unseen_words_use_the_frame_list_in_the_state(example, tmp_path):
    frames = tmp_path / "frames.txt"
    frames.write_text("leave-15  ARG0: a\nleave-11  ARG0: a\ntable-01  ARG0: a\n")
    fitted, loaded = Senses(str(frames)), Senses(str(frames))
    fitted.fit([])
    frames.unlink()
    loaded.load_state(fitted.state())
    graph = "(l / leave :ARG0 (t / table) :ARG1 (z / zorp :ARG0 t) :ARG2 (r / run-02 :ARG0 t))"
    assert through(loaded.restore, example, graph) == ["leave-11", "table", "zorp-01", "run-02"]


def test_fitting_again_adds_to_what_is_known(example):
    first, second = Senses(), Senses()
    first.fit([example("x", "(g / go-02)")])
    second.load_state(first.state())
    second.fit([example("x", "(r / run-03)")])
    assert through(second.restore, example, "(g / go :op1 (r / run))") == ["go-02", "run-03"]
