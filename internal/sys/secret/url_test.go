package secret

import "testing"

func TestPublicURL(t *testing.T) {
	for address, want := range map[string]string{
		"":                                        "",
		"https://h.test/compatible-mode/v1":       "https://h.test/compatible-mode/v1",
		"https://a-long-name-of-a-host.test/v1":   "https://a-long-name-of-a-host.test/v1",
		"https://h.test/@owner/mcp":               "https://h.test/@owner/mcp",
		"https://me:p@ss@h.test/v1?key=k#k":       "https://h.test/v1",
		"https://h.test?key=k@k":                  "https://h.test",
		"https://h.test/0123456789abcdefghij/v1":  "https://h.test/[hidden]/v1",
		"https://me:p/ss@h.test":                  "an invalid URL",
		"https://me:p?ss@h.test":                  "an invalid URL",
		"me:pass@h.test/v1":                       "h.test/v1",
		"/login?next=http://h.test":               "/login",
		"http://me:${PASS}@${HOST}:${PORT}/mcp":   "http://${HOST}:${PORT}/mcp",
		"${A_LONG_NAME_FOR_THE_URL}":              "${A_LONG_NAME_FOR_THE_URL}",
		"https://h.test/${KEY:-0123456789abcdef}": "https://h.test/[hidden]",
	} {
		if got := PublicURL(address); got != want {
			t.Errorf("%q is shown as %q, want %q", address, got, want)
		}
	}
}
