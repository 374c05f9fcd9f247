package client

import (
	"context"
	"errors"
	"fmt"

	"skillrun/internal/harness/model"
)

// commonerEffort has the level to try when a model refuses a rare one. After any other, none is sent.
var commonerEffort = map[string]string{"none": "low", "minimal": "low", "xhigh": "high", "max": "high"}

// sendWithEffort is send with the nearest effort that the model takes. A skill names its
// effort without knowing the model, so a refusal is a warning, and is remembered.
func (c *Client) sendWithEffort(ctx context.Context, req *model.Request, slot Slot) (model.Reply, error) {
	asked := req.Effort
	if taken, known := c.efforts.Load(asked); known {
		req.Effort = taken.(string)
	}
	reply, err := c.send(ctx, *req, slot)
	for req.Effort != "" && errors.Is(err, errEffort) {
		req.Effort = commonerEffort[req.Effort]
		reply, err = c.send(ctx, *req, slot)
	}
	if err == nil && req.Effort != asked {
		c.efforts.Store(asked, req.Effort)
		instead := "its own default"
		if req.Effort != "" {
			instead = req.Effort
		}
		reply.Warning = fmt.Sprintf("the model %s refuses the effort %s, and works with %s", c.endpoint, asked, instead)
	}
	return reply, err
}

var (
	errEffort     = errors.New("the model refuses the effort")
	refusedEffort = &kind{sentinel: errEffort}
)

// refusesEffort reports whether the failure may come from the request's effort.
func (f *failure) refusesEffort(req model.Request) bool {
	return req.Effort != "" && f.kind == refused && f.mentions("effort", "output_config", "support thinking", "think value", "thinking level", "thinking budget", "reasoning is mandatory", "'reasoning'")
}
