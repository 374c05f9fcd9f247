package app

func chatCommand() command {
	return command{name: "chat", arguments: "chat [AGENT] [flags]", summary: "talk to an agent, and run skills from the conversation"}
}
