// Package devserver gives tests a Temporal server.
package devserver

import (
	"net"
	"os"
	"os/exec"
	"testing"
	"time"
)

// Address returns that of the server which SKILLRUN_TEST_TEMPORAL names, or else of one that lasts as long
// as the test. It skips the test if there is no `temporal` on the PATH to start one with.
func Address(t testing.TB) string {
	if address := os.Getenv("SKILLRUN_TEST_TEMPORAL"); address != "" {
		return address
	}
	if _, err := exec.LookPath("temporal"); err != nil {
		t.Skip("it needs `temporal` on the PATH, or a server's address in SKILLRUN_TEST_TEMPORAL")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address, home := free.Addr().String(), t.TempDir()
	host, port, _ := net.SplitHostPort(address)
	free.Close()
	temporal := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "temporal", args...)
		cmd.Env = []string{"HOME=" + home, "TMPDIR=" + home}
		return cmd
	}

	server := temporal("server", "start-dev", "--headless", "--ip", host, "--port", port)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // the test's context has killed it
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(200 * time.Millisecond) {
		said, err := temporal("workflow", "count", "--address", address).CombinedOutput()
		if err == nil {
			return address
		} else if time.Now().After(deadline) {
			t.Fatalf("the Temporal server did not come up: %s", said)
		}
	}
}
