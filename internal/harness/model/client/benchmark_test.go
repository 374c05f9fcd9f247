package client

import (
	"strings"
	"testing"

	"skillrun/internal/harness/model"
)

func BenchmarkStream(b *testing.B) {
	const words = 1000
	for name, tt := range map[string]struct {
		endpoint model.Endpoint
		body     string
	}{
		"chat":      {testEndpoint, strings.Repeat(sse(delta(`"content":"word "`)), words) + sse(finish("stop"), usage(9, words)) + done},
		"responses": {model.Endpoint{BaseURL: testEndpoint.BaseURL, API: "responses"}, strings.Repeat(sse(`{"type":"response.output_text.delta","delta":"word "}`), words) + completed(textItem).body},
	} {
		b.Run(name, func(b *testing.B) {
			c, _ := fakeClient(tt.endpoint, response{body: tt.body})
			b.ReportAllocs()
			for b.Loop() {
				if _, err := c.Complete(b.Context(), question, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
