package ollama

import "testing"

func TestBaseURL(t *testing.T) {
	for value, want := range map[string]string{
		"":                        "http://127.0.0.1:11434/",
		"gpu":                     "http://gpu:11434/",
		` "gpu:1234" `:            "http://gpu:1234/",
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
