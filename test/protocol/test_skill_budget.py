from sbench_ros.protocol.skill_budget import SkillBudget


def test_an_interruption_counts_all_turns_at_a_placement_as_one():
    budget, due = SkillBudget(9), []
    budget.begin_request(2)
    for is_new, is_over in [(1, 1), (0, 1), (1, 1), (0, 0), (1, 1)]:
        budget.count_placement(is_new=bool(is_new), is_over=bool(is_over))
        due.append(budget.is_interrupted)
    assert due == [False, False, True, False, True]
    budget.begin_request()
    assert not budget.is_interrupted


def test_the_requests_of_a_query_share_its_budget():
    budget = SkillBudget(2)
    assert budget.spend()
    budget.begin_request()
    assert [budget.spend(), budget.spend(), budget.spend()] == [True, False, False]
