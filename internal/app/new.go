package app

func newCommand() command {
	return command{name: "new", arguments: "new NAME [flags]", summary: "start a skill, with a test that passes"}
}
