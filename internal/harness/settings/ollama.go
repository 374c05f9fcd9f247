package settings

import (
	"cmp"
	"fmt"
	"strings"

	"skillrun/internal/harness/model/ollama"
)

// ollamaHost stands for the base URL of the ollama profile, until the user gives it one.
const ollamaHost = "$" + ollama.HostVariable

// ollamaAddress returns where the user's Ollama serves an API, which by default is its own.
func ollamaAddress(api string, getenv func(string) string) (address, _ string, err error) {
	address = ollama.BaseURL(getenv(ollama.HostVariable))
	if _, err := parseBaseURL(address); err != nil {
		return "", "", fmt.Errorf("%s is not an address: write it like 127.0.0.1:11434 or https://ollama.example.com", ollama.HostVariable)
	}
	if api = cmp.Or(api, "ollama"); api != "ollama" {
		address = ollama.Root(address) + "/v1"
	}
	return address, api, nil
}

// hasNoPath reports whether an address is only a server's. With a path such as /v1, it names another API than Ollama's own.
func hasNoPath(address string) bool {
	u, err := parseBaseURL(address)
	return err == nil && strings.Trim(u.Path, "/") == ""
}
