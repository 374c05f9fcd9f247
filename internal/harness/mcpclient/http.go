package mcpclient

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillrun/internal/sys/secret"
)

func (c *connection) dial(s Server) error {
	u, err := url.Parse(s.URL)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("its url is not an http:// or https:// address")
	}
	// The errors of net/http quote the address.
	c.redactions = append(c.redactions, s.URL, secret.PublicURL(c.server.URL))
	if u.RawQuery != "" {
		c.redactions = append(c.redactions, "?"+u.RawQuery, "")
	}
	client := &http.Client{Transport: originTransport{u, s.Headers}}
	if s.Type == sse {
		return c.connect(&sdk.SSEClientTransport{Endpoint: s.URL, HTTPClient: client}, handshakeVersion)
	}
	return c.connect(&sdk.StreamableClientTransport{Endpoint: s.URL, HTTPClient: client, DisableStandaloneSSE: true}, "")
}

// An originTransport sends a definition's headers to its server, and nothing at all to another.
type originTransport struct {
	url     *url.URL
	headers map[string]string
}

func (o originTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if to := request.URL; !strings.EqualFold(to.Host, o.url.Host) || to.Scheme != o.url.Scheme && to.Scheme != "https" {
		if request.Body != nil {
			request.Body.Close()
		}
		return nil, fmt.Errorf("it points to %s://%s; if that is right, write it in the url", to.Scheme, to.Host)
	}
	request = request.Clone(request.Context())
	for name, value := range o.headers {
		request.Header.Set(name, strings.TrimSpace(value))
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		response.Body.Close()
		return nil, errors.New(`it answers 401 Unauthorized; give it a valid token in "headers", as there is no signing in with a browser`)
	}
	return response, err
}
