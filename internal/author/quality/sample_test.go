package quality

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLoadReadsPastAByteOrderMark(t *testing.T) {
	const url = "https://example.invalid/acme/shop/pull/1"
	file, commit := filepath.Join(t.TempDir(), "samples.json"), strings.Repeat("a", 40)
	content := fmt.Sprintf(`[{"githubPrUrl": %q, "source_commit": %q, "target_commit": %[2]q}]`, url, commit)
	if err := os.WriteFile(file, []byte("\ufeff"+content), 0o600); err != nil {
		t.Fatal(err)
	}
	if samples, err := Load(file); err != nil || len(samples) != 1 || samples[0].URL != url {
		t.Errorf("got %v, %v", samples, err)
	}
}
