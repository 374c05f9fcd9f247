package model

import "testing"

func TestThoughtsAreNoPartOfAnAnswer(t *testing.T) {
	const draft = "With no defect I would send\n```json\n{\"findings\": []}\n```\nbut line 3 is wrong."
	for text, want := range map[string]string{
		"<think>" + draft + "</think>\nYes":                                  "Yes",
		"\n<Thinking>\n" + draft + "\n</Thinking>\n\nYes":                    "Yes",
		"<thought>Hm</thought>Yes":                                           "Yes",
		"[THINK]" + draft + "[/THINK]Yes":                                    "Yes",
		"<think> hm </think> Yes":                                            "Yes",
		"<think>\nHm\n</think> yes":                                          "yes",
		"<think>One.</think>\n<think>Two.</think>\nYes":                      "Yes",
		"Yes\n<think>" + draft + "</think>":                                  "Yes",
		"<think>It cuts at `</think>`, and </think> is lost.\n</think>\nYes": "Yes",
		`<think>A 5" disk.</think>{"a": 1}`:                                  `{"a": 1}`,
		"<think>Hm.</think>It cuts at </think> too early.":                   "It cuts at </think> too early.",
		draft + "\n</think>\nYes":                                            "Yes",
		draft + "</think>Yes":                                                "Yes",
		draft + "</think> yes":                                               "yes",
		`or rather </think> {"a": "b.</think>c"}`:                            `{"a": "b.</think>c"}`,
		"It parses <think> tags.\nSo.\n</think>\n\nYes":                      "Yes",
		"想一想。</think>好":                                                      "好",
		draft + "[/THINK]Yes":                                                "Yes",
		"<think>" + draft:                                                    "",
		"[THINK]" + draft:                                                    "",
		"<think>Hm.</think>":                                                 "",
		draft + "\n</think>\n":                                               "",
		"<|channel|>analysis<|message|>" + draft:                             "",
		"<|channel|>final<|message|>Yes<|return|>":                           "Yes",
		"Hm.<|end|><|start|>assistant<|channel|>final<|message|>yes":         "yes",
		"<|channel|>analysis<|message|>Hm<|end|><|start|>assistant<|channel|>final<|message|>Yes": "Yes",
	} {
		if got := WithoutThoughts(text); got != want {
			t.Errorf("of %q is left %q, want %q", text, got, want)
		}
	}
}

func TestAnAnswerThatSpeaksOfThoughtsStaysWhole(t *testing.T) {
	for _, text := range []string{
		"The parser drops all before </think> even in code.",
		"It fails on </think>\nand on nothing else.",
		"It cuts at `</think>`.\nThat is wrong.",
		`It looks for "</think>" and '</think>' and **</think>** (</think>).`,
		"It turns <think>x</think> into nothing.",
		"<think> and </think> are not stripped.",
		"</think> is never matched.",
		"The input:\n```\n<think>\nHm.\n</think>\n```\nis cut.",
		"The input:\n\n    Hm.\n    \x20</think>\n\nis cut.",
		`{"title": "Text after x.</think> is lost"}`,
		"解析</think>标签时出错。",
		"It looks for <|channel|>final<|message|> and [THINK] only.",
	} {
		equal(t, WithoutThoughts(text), text)
	}
}

func TestACallWrittenAsText(t *testing.T) {
	const call = `{"name": "Read", "arguments": {"file_path": "a.txt"}}`
	for text, want := range map[string]bool{
		"<tool_call>\n" + call + "\n</tool_call>":                                           true,
		"Let me look. <tool_call>" + call + "</tool_call>":                                  true,
		"<tool_call>" + call + "</tool_call>\nI will wait for it.":                          true,
		"<tool_call>Read\n<arg_key>file_path</arg_key>":                                     true,
		"<function=Read>\n<parameter=file_path>a.txt</parameter>\n</function>":              true,
		"[TOOL_CALLS][" + call + "]":                                                        true,
		`[TOOL_CALLS]Read[ARGS]{"file_path": "a.txt"}`:                                      true,
		"<|python_tag|>" + call:                                                             true,
		`<|python_tag|>search.call(query="a")`:                                              true,
		"Looking.\n<invoke name=\"Read\">\n</invoke>":                                       true,
		"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>Read\n```json\n{}\n```": true,
		call:                               true,
		"[" + call + "]":                   true,
		call + "\n" + call:                 true,
		"I will read it: " + call:          true,
		"```json\n" + call + "\n```":       true,
		"First:\n```\n" + call + "\n```\n": true,
		"```xml\n<tool_call>" + call + "</tool_call>\n```":                    true,
		`{"type": "function", "name": "read", "parameters": {}}`:              true,
		`{"tool_calls": [{"function": {"name": "Read", "arguments": "{}"}}]}`: true,
		`[Read(file_path="a.txt"), Grep(pattern="x")]`:                        true,

		`print(end="")`: false,
		"Qwen writes <tool_call>" + call + "</tool_call> to read a file.":                    false,
		"<tool_call> is the tag that Qwen uses, and [TOOL_CALLS] is Mistral's.":              false,
		"A call looks like `<tool_call>" + call + "</tool_call>`":                            false,
		"Like so:\n```\n<tool_call>" + call + "</tool_call>\n```\nThe server parses that.":   false,
		"Like so:\n```json\n" + call + "\n```\nThe server parses that.":                      false,
		`{"name": "get_weather", "arguments": {"city": "Oslo"}}`:                             false,
		`{"name": "Read", "count": 3}`:                                                       false,
		`{"name": "Read", "description": "Reads a file.", "parameters": {"type": "object"}}`: false,
	} {
		if got := HasWrittenCall(text, []string{"Read", "Grep"}); got != want {
			t.Errorf("%q is a call: %t, want %t", text, got, want)
		}
	}
}
