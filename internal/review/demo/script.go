package demo

import (
	"context"
	"strings"

	"skillrun/internal/harness/model/scripted"
)

// A conversation is what one agent says, turn by turn, when its system prompt starts with system and its task contains task.
type conversation struct {
	system, task string
	turns        []scripted.Answer
}

func read(path string) scripted.Answer { return scripted.Call("Read", `{"file_path": "`+path+`"}`) }

func submit(answer string) scripted.Answer { return scripted.Call("submit_result", answer) }

const (
	reviewer = "You review a change"
	verifier = "Another reviewer claims"
	analyzer = "A review found a critical defect"
)

var script = []conversation{
	{reviewer, "=== api/export.go", []scripted.Answer{read("api/server.go"), submit(`{
		"overview": "The API's lists now come in pages, and a new route exports the customers' addresses.", "findings": [{
		"path": "api/export.go", "line": 9, "quote": "rows, err := s.DB.CustomerAddresses(r.Context())",
		"severity": "critical", "category": "security", "cross_file": true, "related_files": ["api/routes.go"],
		"title": "Anyone can download every customer's address",
		"detail": "GET /api/export answers without a session. The handler checks nothing itself, and returns the name, email and postal address of all customers (store/export.go:7)."}]}`)}},
	{reviewer, "=== store/page.go", []scripted.Answer{submit(`{"findings": [{
		"path": "store/page.go", "line": 9, "quote": "return int(p) * pageSize",
		"severity": "warning", "category": "correctness", "cross_file": false,
		"title": "The first 50 rows of every list cannot be reached",
		"detail": "Pages count from 1, so page 1 starts at offset 50. A list with fewer rows looks empty.",
		"suggestion": "\treturn (int(p) - 1) * pageSize"}]}`)}},
	{reviewer, "=== web/pager.js", []scripted.Answer{submit(`{"findings": [{
		"path": "web/pager.js", "line": 2, "quote": "return parseInt(new URLSearchParams(location.search).get(\"page\"), 10) || 1;",
		"severity": "warning", "cross_file": true,
		"title": "A negative page reaches the database",
		"detail": "With ?page=-1 the page is passed on as it is, and becomes a negative offset."}]}`)}},
	{reviewer, "", []scripted.Answer{submit(`{"findings": []}`)}},

	{verifier, "A negative page", []scripted.Answer{read("api/server.go"), submit(`{"verdicts": [
		{"number": 1, "reason": "The server raises any page below 1 to 1 (api/server.go:29).", "refuted": true}]}`)}},
	{verifier, "", []scripted.Answer{submit(`{"verdicts": [{"number": 1, "reason": "Nothing in the code prevents it.", "refuted": false}]}`)}},

	{analyzer, "", []scripted.Answer{
		scripted.Call("Grep", `{"pattern": "exportCustomers|requireUser", "output_mode": "content"}`),
		read("api/routes.go"),
		submit(`{"determined": true,
			"root_cause": "api/routes.go:18 registers the route on the outer mux, not on the one that requireUser wraps. Its pattern is more specific than /api/, so it wins and the check never runs.",
			"impact": ["api/routes.go", "api/export.go"],
			"fix": "Register it with api.HandleFunc, beside the other routes."}`),
	}},
}

// Answer returns the next answer of the script. No model is involved.
func Answer(_ context.Context, r scripted.Request) scripted.Answer {
	for _, c := range script {
		if strings.HasPrefix(r.System(), c.system) && strings.Contains(r.User(), c.task) && r.Turn() < len(c.turns) {
			return c.turns[r.Turn()]
		}
	}
	return scripted.Answer{Error: "the demo's script has no answer to this request"}
}
