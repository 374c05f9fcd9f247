package tool

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestWebFetch(t *testing.T) {
	pages := map[string][2]string{
		"/html": {"text/html; charset=latin1", "<style>p{}</style><script>x()</script><h1>Caf\xe9</h1><p>See <a href=/b>b</a>." +
			"<table><tr><th>k<th colspan=999999999>v<tr><td>1<td>2</table><img src='data:image/png;base64,AAAA'>"},
		"/deep":  {"text/html", strings.Repeat("<blockquote>", 400) + "a"},
		"/wide":  {"text/html", "<table><tr>" + strings.Repeat("<td>a", 1000) + strings.Repeat("<tr><td>b", 1000)},
		"/json":  {"application/json", strings.Repeat(" ", 2000) + `{"a": "<b>é"}`},
		"/image": {"image/png", "\x89PNG\x00"},
		"/empty": {"text/plain", ""},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.Host, "127.0.0.1") || r.Header.Get("Cookie")+r.Header.Get("Authorization")+r.Referer() != "" {
			t.Errorf("%s was asked, with %v", r.Host, r.Header)
		}
		http.SetCookie(w, &http.Cookie{Name: "a", Value: "b"})
		switch page, ok := pages[r.URL.Path]; {
		case ok:
			w.Header().Set("Content-Type", page[0])
			_, _ = io.WriteString(w, page[1])
		case r.URL.Path == "/to":
			http.Redirect(w, r, r.URL.RawQuery, http.StatusFound)
		case r.URL.Path == "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case r.URL.Path == "/endless":
			for err := error(nil); err == nil; {
				_, err = io.WriteString(w, strings.Repeat("é", 1000))
			}
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	fetch := func(path string) string {
		return fmt.Sprintf(`WebFetch {"url": %q, "prompt": "Why?"}`, server.URL+path)
	}
	expectAs(t, gated(t, workspace(t, t.TempDir()).Files(""), "WebFetch(domain:127.0.0.1)", ""), [][2]string{
		{fetch("/to?/html"), "The text of " + server.URL + "/html⋯\n\n# Café\n\nSee [b](" + server.URL + "/b).\n\n| k | v |\n⋯| 1 | 2 |\n\nYou fetched it for this: Why?"},
		{fetch("/deep"), "⋯\n> > > > > > > > a\n⋯"},
		{fetch("/wide"), "⋯b\n\nYou fetched⋯"},
		{fetch("/json"), `⋯{"a": "<b>é"}⋯`},
		{fetch("/empty"), "⋯(The page has no text.)⋯"},
		{fetch("/endless"), "⋯é\n\n(The page goes on. Read on with offset=63536.)\n(Only its first 4 MiB were fetched.)⋯"},
		{fmt.Sprintf(`WebFetch {"url": "%s/json", "offset": 2001}`, server.URL), "⋯\n\n\"a\": \"<b>é\"}"},
		{fetch("/image"), "error: ⋯it is image/png⋯"},
		{fetch("/absent"), "error: ⋯status 404⋯"},
		{fetch("/loop"), "error: ⋯redirects more than 10 times⋯"},
		{fetch("/to?" + strings.Replace(server.URL, "127.0.0.1", "localhost", 1)), "error: WebFetch(http://localhost:⋯is not permitted⋯"},
		{fetch("/to?file:///a"), "error: ⋯is no web address⋯"},
		{strings.Replace(fetch("/html"), "://", "://a:b@", 1), "error: ⋯user name or password⋯"},
	})
}
