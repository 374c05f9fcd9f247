// Floor is the least that a Go program could do: errgroup and net/http, with no retries, checks or record.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net/http"
	"strings"

	"golang.org/x/sync/errgroup"
)

func main() {
	url := flag.String("base-url", "", "the endpoint")
	items := flag.Int("items", 1, "how many items there are")
	limit := flag.Int("concurrency", 1, "how many at a time")
	twice := flag.Bool("pipeline", false, "follow each answer up with a second call")
	flag.Parse()

	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: *limit}}
	answers := make([]string, *items)
	var group errgroup.Group
	group.SetLimit(*limit)
	for i := range answers {
		group.Go(func() (err error) {
			answers[i], err = ask(client, *url, fmt.Sprintf("Answer question %d.", i+1))
			if err == nil && *twice {
				answers[i], err = ask(client, *url, fmt.Sprintf("Improve answer %d. %s", i+1, answers[i]))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Join(answers, "\n"))
}

func ask(client *http.Client, url, prompt string) (string, error) {
	body, err := json.Marshal(map[string]any{
		"model": "scripted", "stream": true, "messages": []map[string]string{{"role": "user", "content": prompt}},
	})
	if err != nil {
		return "", err
	}
	response, err := client.Post(url+"/chat/completions", "application/json", bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var answer strings.Builder
	lines := bufio.NewScanner(response.Body)
	for lines.Scan() {
		data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data: "))
		if !ok || string(data) == "[DONE]" {
			continue
		}
		var chunk struct {
			Choices []struct{ Delta struct{ Content string } }
		}
		if err := json.Unmarshal(data, &chunk); err != nil {
			return "", err
		}
		for _, choice := range chunk.Choices {
			answer.WriteString(choice.Delta.Content)
		}
	}
	return answer.String(), lines.Err()
}
