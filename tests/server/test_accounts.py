from tests.scripted import call, say


def test_a_task_belongs_to_its_account(organisation, model):
    ada, bo = organisation.member("ada"), organisation.member("bo")
    model.script(call("run_command", command="echo hi > a.txt"), say("Done."))

    task = ada.run()

    assert (task["state"], task["binding"]["account"]) == ("completed", "ada")
    assert (ada.workspace / "a.txt").read_text() == "hi\n"
    bo.get(f"/tasks/{task['id']}", status=404)
    organisation.server.get(f"/tasks/{task['id']}", status=404)
