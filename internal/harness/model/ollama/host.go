package ollama

import (
	"cmp"
	"net"
	"net/url"
	"strings"
)

// HostVariable names the server, for Ollama's own client too.
const HostVariable = "OLLAMA_HOST"

// BaseURL reads a value of [HostVariable] as Ollama's client does, where the scheme, the host and the port are all
// optional. A port that is no number is kept, so that the address is refused and no other server is asked.
func BaseURL(value string) string {
	value = strings.TrimSpace(strings.Trim(strings.TrimSpace(value), `"'`))
	if value == "ollama.com" {
		value = "https://" + value
	}
	scheme, rest, hasScheme := strings.Cut(value, "://")
	defaultPort := map[string]string{"http": "80", "https": "443"}[scheme]
	if !hasScheme {
		scheme, rest, defaultPort = "http", value, "11434"
	}
	address, path, _ := strings.Cut(rest, "/")
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host = strings.Trim(address, "[]")
	}
	// A server listens on the unspecified address, and is reached on loopback.
	host = cmp.Or(map[string]string{"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}[host], host)
	return scheme + "://" + net.JoinHostPort(host, cmp.Or(port, defaultPort)) + "/" + path
}

// Root returns a base URL without the path of one of Ollama's APIs, which people often add.
func Root(baseURL string) string {
	u, err := url.Parse(baseURL)
	if err != nil {
		return baseURL // the request says what is wrong
	}
	for _, path := range []string{"/", "/v1", "/api/chat", "/api"} {
		u.Path = strings.TrimSuffix(u.Path, path)
	}
	return u.String()
}
