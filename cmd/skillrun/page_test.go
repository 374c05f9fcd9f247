package main

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"skillrun/internal/harness/model/scripted"
	"skillrun/internal/review/demo"
)

// A browser is headless Chromium, with all that its tab has asked for and thrown.
type browser struct {
	*testing.T
	ctx context.Context

	mu               sync.Mutex
	requests, thrown []string
}

func newBrowser(t *testing.T) *browser {
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on the PATH")
	}
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(program), chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun, chromedp.WindowSize(1400, 900)}
	for _, flag := range []string{"disable-quic", "disable-background-networking", "disable-component-update", "disable-sync", "disable-dev-shm-usage"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	options = append(options, chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, closeProgram := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(closeProgram)
	ctx, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)
	b := &browser{T: t, ctx: ctx}
	if err := chromedp.Listen(ctx, b.hear); err != nil {
		t.Fatal(err)
	}
	return b
}

func (b *browser) hear(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		b.requests = append(b.requests, e.Request.URL)
	case *runtime.EventExceptionThrown:
		b.thrown = append(b.thrown, (&chromedp.ExceptionError{ExceptionDetails: e.ExceptionDetails}).Error())
	}
}

func (b *browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute) // a click waits for its element
	defer cancel()
	if err := chromedp.Do(ctx, actions...); err != nil {
		b.Fatal(err)
	}
}

// open shows the page of a rig's last run. When the test ends, it must have loaded nothing else and thrown nothing.
func (b *browser) open(r *rig, fragment string) {
	file := filepath.Join(r.TempDir(), "run.html")
	r.check(r.command("show", "--html", file).Run())
	address := (&url.URL{Scheme: "file", Path: filepath.ToSlash(file)}).String()
	b.do(chromedp.Navigate(address + fragment))
	r.Cleanup(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if !slices.Equal(b.requests, []string{address}) || b.thrown != nil {
			r.Errorf("the page asked for %q, and threw %q", b.requests, b.thrown)
		}
		b.requests, b.thrown = nil, nil
	})
}

// sees waits until each JavaScript condition holds. In it, all(SELECTOR) is a list and text(SELECTOR) is what is shown.
func (b *browser) sees(conditions ...string) {
	b.Helper()
	for _, condition := range conditions {
		const helpers = "const all = (s) => [...document.querySelectorAll(s)], text = (s) => all(s).map((e) => e.innerText).join();"
		if _, err := chromedp.Run(b.ctx, chromedp.PollFunction[bool](fmt.Sprintf("() => { %s return !!(%s); }", helpers, condition))); err != nil {
			b.Fatalf("%s: %v", condition, err)
		}
	}
}

func TestPage(t *testing.T) {
	b := newBrowser(t)
	for name, test := range map[string]func(*testing.T, *browser){
		"review": pageOfReview, "markup": pageKeepsTextAsText, "thousand": pageOfThousandSteps, "unfinished": pageOfUnfinishedRun,
		"failed": pageOfFailedRun, "rejected": pageOfRejectedRun,
	} {
		t.Run(name, func(sub *testing.T) {
			b.T = sub
			test(sub, b)
		})
	}
}

// illegible lists the shown texts whose contrast is below the 4.5 to 1 that WCAG asks for.
const illegible = `(() => {
	const canvas = new OffscreenCanvas(1, 1).getContext('2d');
	const light = (colour) => {
		canvas.fillStyle = colour;
		canvas.fillRect(0, 0, 1, 1);
		const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const ground = (e) => getComputedStyle(e).backgroundColor === 'rgba(0, 0, 0, 0)' ? ground(e.parentElement) : getComputedStyle(e).backgroundColor;
	return all('body *').filter((e) => e.checkVisibility() && [...e.childNodes].some((n) => n.nodeType === Node.TEXT_NODE && n.data.trim()))
		.filter((e) => Math.abs(Math.log(light(getComputedStyle(e).color) / light(ground(e)))) < Math.log(4.5));
})()`

func pageOfReview(t *testing.T, b *browser) {
	r := newRig(t, "")
	r.serve(demo.Answer)
	r.check(r.command("demo", "shop").Run())
	r.dir = filepath.Join(r.dir, "shop")
	r.finish("code-review", "--args", "main..export")
	b.open(r, "#step=reviews[0].followed[0].analysis")
	b.sees(`text('.finding .badge') === 'critical,warning'`, `text('.quote').includes('CustomerAddresses')`,
		`text('#details').includes('deep-analyzer')`, `text('.from-call b') === 'Grep,Read,submit_result'`, `all('#rows .path').length >= 3`)

	for scheme, paper := range map[string]string{"light": "rgb(255, 255, 255)", "dark": "rgb(18, 21, 26)"} {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
		r.check(err)
		b.sees(fmt.Sprintf("getComputedStyle(document.body).backgroundColor === %q", paper), illegible+".length === 0")
	}

	b.do(chromedp.KeyEvent(kb.Escape))
	b.sees(`all('#details[hidden]').length`, `text('.node.fanned').includes('3 items')`, `text('#graph').includes('1 of 3')`, illegible+".length === 0")
	b.do(chromedp.Click(chromedp.CSS(`#graph a[href="#node=reviews.found"]`)))
	b.sees(`all('#details .link').length === 3`)
	b.do(chromedp.KeyEvent(kb.Escape), chromedp.KeyEvent("/"), chromedp.KeyEvent(kb.Backspace+"outer mux")) // chromedp types a key even if it is handled
	b.sees(`text('#count') === '2 steps'`)                                                                  // the analysis, and the report
	b.do(chromedp.KeyEvent(kb.ArrowDown), chromedp.KeyEvent(kb.Enter))
	b.sees(`text('#details header code') === 'reviews[0]'`, `document.activeElement.id === 'details'`)

	b.do(chromedp.KeyEvent(kb.Escape), chromedp.EmulateViewport(360, 700))
	b.sees(`innerWidth === 360 && document.documentElement.scrollWidth <= 360`)
	b.do(chromedp.EmulateViewport(1400, 900))
}

func pageKeepsTextAsText(t *testing.T, b *browser) {
	const markup = `</script><script>window.ran = 1</script><!--<script><img src="pixel.png" onerror="window.ran = 1">`
	r := newRig(t, "-- say/SKILL.md --\n---\nname: say\ndescription: Says it.\n---\n## A <script> heading\n```yaml step\nid: say\nagent: explore\n```\n$ARGUMENTS\n-- note.txt --\n"+markup)
	r.serve(func(_ context.Context, request scripted.Request) scripted.Answer {
		if request.Turn() == 0 {
			return scripted.Call("Read", `{"file_path": "note.txt"}`)
		}
		return scripted.Answer{Text: markup + "\n\n**Bold** ![picture](pixel.png) [link](javascript:window.ran=1)"}
	})
	r.finish("./say", "--args", markup)
	b.open(r, "#step=say")
	b.do(chromedp.Click(chromedp.CSS(".from-call summary")))
	for _, place := range []string{".arguments", "#result", "#details .prose", ".from-user pre", ".from-call pre"} {
		b.sees(fmt.Sprintf("text(%q).includes(%q)", place, markup))
	}
	b.sees(`text('#result strong') === 'Bold'`, `text('#rows').includes('heading')`, `document.scripts.length === 2`, `!all('img, .prose a').length`, `!window.ran`)

	// Were markup to get in all the same, the policy would stop it.
	b.sees(`document.body.appendChild(Object.assign(document.createElement('script'), {text: 'window.ran = 1'})) && !window.ran`)
}

const wideSkill = "-- wide/SKILL.md --\n---\nname: wide\ndescription: Many items.\ninputs:\n  items: 1\n---\n" +
	"## Look\n```yaml step\nfor: i in 1..inputs.items\nagent: explore\n```\nItem {{ i }}\n"

func pageOfThousandSteps(t *testing.T, b *browser) {
	r := newRig(t, wideSkill)
	r.serve(func(_ context.Context, request scripted.Request) scripted.Answer {
		return scripted.Answer{Text: "Seen: " + request.User() + "."}
	})
	r.finish("./wide", "--items", "1000", "--max-calls", "5000")
	b.open(r, "")
	b.sees(`text('#count') === '1,000 steps'`, `text('#graph').includes('1,000 items')`, `all('#rows a').length < 500`,
		`(all('#rows > div:empty')[0]?.scrollIntoView(), new Set(all('#rows a').map((a) => a.hash)).size === 1001)`)
	b.do(chromedp.Click(chromedp.CSS(`#rows a[href="#step=look%5B999%5D"]`)))
	b.sees(`text('#details .prose') === 'Seen: Item 1000.'`,
		`all('#data')[0].text.split(all('.from-system pre')[0].textContent.slice(0, 30)).length === 2`) // the system prompt is there once
}

func pageOfFailedRun(t *testing.T, b *browser) {
	r := newRig(t, "-- try.md --\n## Try\n```yaml step\nfor: language in ['de', 'fr']\nrun: test {{ language }} = de\n```\n")
	if r.command("./try.md").Run() == nil {
		t.Fatal("the run did not fail")
	}
	b.open(r, "")
	b.sees(`all('#result .notice').length === 1`, `text('#result').includes('skillrun resume')`, `text('#rows .item') === 'de,fr'`)
	b.do(chromedp.Click(chromedp.CSS("#result .notice a")))
	b.sees(`text('#details header code') === 'try[1]'`)
}

func pageOfRejectedRun(t *testing.T, b *browser) {
	r := newRig(t, "-- gate.md --\n## None\n```yaml step\nfor: i in 1..0\nfail: Never.\n```\n## Gate\n```yaml step\nfail: Too many.\n```\n")
	if r.command("./gate.md").Run() == nil {
		t.Fatal("the run was not rejected")
	}
	b.open(r, "#step=gate")
	b.sees(`text('#details .badge') === 'rejected'`, `text('#details').includes('It fired')`, `text('.node.rejected b') === 'Gate'`, `all('#rows .rejected').length === 1`)
}

func pageOfUnfinishedRun(t *testing.T, b *browser) {
	r := newRig(t, wideSkill)
	r.serve(func(ctx context.Context, _ scripted.Request) scripted.Answer {
		<-ctx.Done()
		return scripted.Answer{}
	})
	run, ended := r.command("./wide"), make(chan struct{})
	r.check(run.Start())
	go func() { _ = run.Wait(); close(ended) }()
	for shown := []byte{}; !strings.Contains(string(shown), "Item 1"); { // events are stored in batches
		select {
		case <-ended:
			t.Fatal("the run ended before its prompt was stored")
		default:
			shown, _ = r.command("show", "last", "look[0]").Output()
		}
	}
	for _, status := range []string{"running", "interrupted"} {
		t.Run(status, func(t *testing.T) {
			b.T = t
			b.open(&rig{T: t, dir: r.dir, home: r.home}, "#step=look[0]")
			b.sees(fmt.Sprintf("text('#top .badge') === %q", status), `text('.from-user pre') === 'Item 1'`, `all('#rows .model').length === 1`)
		})
		_ = run.Process.Kill() // the second time, it is gone
		<-ended
	}
}
