package app

func testCommand() command {
	return command{name: "test", arguments: "test [SKILL…] [flags]", summary: "run a skill's own tests, on scripted answers"}
}
