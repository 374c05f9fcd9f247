package app

func sendCommand() command {
	return command{name: "send", arguments: "send RUN [STEP TEXT]", summary: "write to running sub-agents"}
}
