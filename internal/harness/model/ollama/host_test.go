package ollama

import "testing"

func TestRoot(t *testing.T) {
	for url, want := range map[string]string{"http://api": "http://api", "http://h/v1/": "http://h", "http://h/llm/api/chat?k=1": "http://h/llm?k=1"} {
		if got := Root(url); got != want {
			t.Errorf("Root(%q) = %q, want %q", url, got, want)
		}
	}
}

func TestBaseURL(t *testing.T) {
	for value, want := range map[string]string{
		"":                        "http://127.0.0.1:11434/",
		"gpu":                     "http://gpu:11434/",
		` "gpu:1234" `:            "http://gpu:1234/", //nolint:gocritic // the spaces are the case
		":1234":                   "http://127.0.0.1:1234/",
		"0.0.0.0":                 "http://127.0.0.1:11434/",
		"[::]:1234":               "http://[::1]:1234/",
		"fe80::1":                 "http://[fe80::1]:11434/",
		"http://gpu":              "http://gpu:80/",
		"https://gpu.example/llm": "https://gpu.example:443/llm",
		"ollama.com":              "https://ollama.com:443/",
		"gpu:port":                "http://gpu:port/",
	} {
		if got := BaseURL(value); got != want {
			t.Errorf("BaseURL(%q) = %q, want %q", value, got, want)
		}
	}
}
