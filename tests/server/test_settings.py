def test_the_choices_for_a_new_task_are_listed(server):
    listed = server.get("/models")
    assert [listed["default"]] == [each["id"] for each in listed["models"]] == ["openai-compatible:scripted"]
    assert server.get("/settings")["mode"] == "agent"
    assert "pdf" in [each["name"] for each in server.get("/skills", workspace=str(server.workspace))]
