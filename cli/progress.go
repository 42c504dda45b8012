package cli

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/urfave/cli/v2"
	"golang.org/x/term"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// A progress is a bar on standard error, drawn only if that is a terminal. Lines are printed
// through it, so that they do not land on the bar. It is safe for concurrent use.
type progress struct {
	mu    sync.Mutex
	w     io.Writer
	shown bool
	title string
	bar   *progressbar.ProgressBar // or nil
}

func newProgress(c *cli.Context) *progress {
	return &progress{w: c.App.ErrWriter, shown: isTerminal(c.App.ErrWriter) && !c.Bool("quiet")}
}

// set shows how far a step is. One of a single part gets no bar.
func (p *progress) set(title string, done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.shown || total < 2 {
		return
	}
	if p.bar == nil || title != p.title || p.bar.IsFinished() && done < total {
		p.erase()
		p.title, p.bar = title, progressbar.NewOptions(total, progressbar.OptionSetWriter(p.w), progressbar.OptionSetDescription(title),
			progressbar.OptionSetWidth(20), progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(100*time.Millisecond))
	}
	_ = p.bar.Set(done) // a bar that cannot be drawn is no reason to stop
}

func (p *progress) erase() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

// clear erases the bar until the next call of set. Defer it.
func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
}

func (p *progress) say(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	say(p.w, format, args...)
}
