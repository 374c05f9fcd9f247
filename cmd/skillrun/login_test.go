package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// runFakeForgeProgram stands in for gh and glab, so that no test starts a real one. It prints the token for the
// host that it is asked about, from the lines of HOST TOKEN in ~/gh or ~/glab. As the real ones do, it prefers a variable's,
// and the host * is glab's token for any host. The credential helper prints a third word, if a line has one.
func runFakeForgeProgram() {
	program := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
	_, host, _ := strings.Cut(os.Args[len(os.Args)-1], "=")
	helper := host == ""
	if helper {
		input, _ := io.ReadAll(os.Stdin)
		_, host, _ = strings.Cut(strings.TrimSpace(string(input)), "host=")
	}
	stored, _ := os.ReadFile(filepath.Join(os.Getenv("HOME"), program))
	tokens := map[string]string{}
	for line := range strings.Lines(string(stored)) {
		words := strings.Fields(line)
		if tokens[words[0]] = words[1]; helper {
			tokens[words[0]] = "password=" + words[len(words)-1]
		}
	}
	token := cmp.Or(os.Getenv("GH_ENTERPRISE_TOKEN"), os.Getenv("GITLAB_TOKEN"), tokens[host], tokens["*"])
	if token == "" && program == "gh" {
		os.Exit(1)
	}
	fmt.Println(token)
}
