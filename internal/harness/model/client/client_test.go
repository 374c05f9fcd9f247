package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"skillrun/internal/harness/model"
)

func serve(t testing.TB, handler http.HandlerFunc) (url string, connections *atomic.Int64) {
	connections = new(atomic.Int64)
	server := httptest.NewUnstartedServer(handler)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	t.Cleanup(server.Close)
	return server.URL, connections
}

func TestConnectionsAreReused(t *testing.T) {
	const width = 80
	var arrived sync.WaitGroup
	url, connections := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		arrived.Done()
		arrived.Wait()
		fmt.Fprint(w, hello.body)
		w.(http.Flusher).Flush()
	})
	c := New(model.Endpoint{BaseURL: url})
	for range 3 {
		arrived.Add(width)
		var g errgroup.Group
		for range width {
			g.Go(func() error {
				_, err := c.Complete(t.Context(), question, nil)
				return err
			})
		}
		if err := g.Wait(); err != nil {
			t.Fatal(err)
		}
	}
	// net/http may give up on a connection when the machine is busy.
	if n := connections.Load(); n >= 2*width {
		t.Errorf("three rounds of %d requests opened %d connections", width, n)
	}
}

func TestServerDropsConnectionsThatItOfferedToKeep(t *testing.T) {
	var used sync.Map
	url, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, again := used.LoadOrStore(r.RemoteAddr, true); again {
			panic(http.ErrAbortHandler)
		}
		fmt.Fprint(w, hello.body)
	})
	c := New(model.Endpoint{BaseURL: url})
	for range 10 {
		equal(t, complete(t, c, question).Message.Content, "hello")
	}
}

func TestRedirects(t *testing.T) {
	elsewhere, visits := serve(t, func(http.ResponseWriter, *http.Request) {})
	url, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch {
		case strings.HasPrefix(r.URL.Path, "/away"):
			http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
		case strings.HasPrefix(r.URL.Path, "/old"):
			http.Redirect(w, r, "/new", http.StatusPermanentRedirect)
		case r.Header.Get("Authorization") == "Bearer key" && json.Valid(body):
			fmt.Fprint(w, hello.body)
		}
	})
	equal(t, complete(t, New(model.Endpoint{BaseURL: url + "/old", APIKey: "key"}), question).Message.Content, "hello")

	_, err := New(model.Endpoint{BaseURL: url + "/away", APIKey: "key"}).Complete(t.Context(), question, nil)
	wantError(t, err, "redirects elsewhere (HTTP 307: "+elsewhere+")")
	equal(t, errors.Is(err, model.ErrFatal), true)
	equal(t, visits.Load(), 0)
}

func TestTLSMistakesAreFatal(t *testing.T) {
	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	plain, _ := serve(t, http.NotFound)
	for _, url := range []string{untrusted.URL, strings.Replace(plain, "http:", "https:", 1)} {
		_, err := New(model.Endpoint{BaseURL: url}).Complete(t.Context(), question, nil)
		wantError(t, err, "cannot be reached securely")
		equal(t, errors.Is(err, model.ErrFatal), true)
	}
}
