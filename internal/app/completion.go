package app

func completionCommand() command {
	return command{name: "completion", arguments: "completion SHELL", summary: "print the script that completes commands, skills and flags"}
}
