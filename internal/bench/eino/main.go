// Eino does the floor's work with cloudwego/eino. It compiles one chain and streams it for each
// item, which costs eino far less than a graph with a node for each.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net/http"
	"strings"

	"github.com/cloudwego/eino-ext/components/model/openai"
	"github.com/cloudwego/eino/components/prompt"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"
	"golang.org/x/sync/errgroup"
)

type values = map[string]any

func main() {
	url := flag.String("base-url", "", "the endpoint")
	items := flag.Int("items", 1, "how many items there are")
	limit := flag.Int("concurrency", 1, "how many at a time")
	twice := flag.Bool("pipeline", false, "follow each answer up with a second call")
	flag.Parse()

	ctx := context.Background()
	model, err := openai.NewChatModel(ctx, &openai.ChatModelConfig{
		BaseURL: *url, Model: "scripted", HTTPClient: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: *limit}},
	})
	if err != nil {
		log.Fatal(err)
	}
	chain, err := compose.NewChain[values, *schema.Message]().
		AppendChatTemplate(prompt.FromMessages(schema.FString, schema.UserMessage("{task} {n}.{draft}"))).
		AppendChatModel(model).
		Compile(ctx)
	if err != nil {
		log.Fatal(err)
	}

	answers := make([]string, *items)
	var group errgroup.Group
	group.SetLimit(*limit)
	for i := range answers {
		group.Go(func() (err error) {
			answers[i], err = ask(ctx, chain, values{"task": "Answer question", "n": i + 1, "draft": ""})
			if err == nil && *twice {
				answers[i], err = ask(ctx, chain, values{"task": "Improve answer", "n": i + 1, "draft": " " + answers[i]})
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Join(answers, "\n"))
}

func ask(ctx context.Context, chain compose.Runnable[values, *schema.Message], input values) (string, error) {
	stream, err := chain.Stream(ctx, input)
	if err != nil {
		return "", err
	}
	message, err := schema.ConcatMessageStream(stream)
	if err != nil {
		return "", err
	}
	return message.Content, nil
}
