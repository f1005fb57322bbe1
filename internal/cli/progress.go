package cli

import (
	"cmp"
	"io"
	"sync"
	"time"

	"github.com/vbauerster/cupwriter"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/hfmt/hfmt/internal/input"
)

const (
	progressDelay    = time.Second // shorter work shows no bar
	progressInterval = 150 * time.Millisecond
)

// progress is a bar on stderr of the input bytes read.
type progress struct {
	stop, stopped chan struct{}

	mu      sync.Mutex
	display *mpb.Progress // nil while no bar shows
}

// showProgress shows a bar, if stderr is a terminal and the work turns out to be long.
func (a *app) showProgress(plan *input.Plan) {
	if a.quiet || a.progress != nil || !isTerminal(a.stderr) {
		return
	}
	a.progress = &progress{stop: make(chan struct{}), stopped: make(chan struct{})}
	go a.progress.run(a.stderr, plan)
}

// stopProgress removes the bar, as must happen before a result is printed.
func (a *app) stopProgress() {
	if a.progress != nil {
		close(a.progress.stop)
		<-a.progress.stopped
		a.progress = nil
	}
}

func (p *progress) run(w io.Writer, plan *input.Plan) {
	defer close(p.stopped)
	if !p.wait(progressDelay) {
		return
	}
	display := mpb.New(mpb.WithOutput(w), mpb.WithConsoleWriter(console{cupwriter.New(w, false)}), mpb.WithWidth(40), mpb.WithRefreshRate(progressInterval))
	size := plan.Size()
	bar := newBar(display, size)
	p.setDisplay(display)
	for more := true; more; more = p.wait(progressInterval) {
		if size > 0 {
			bar.SetCurrent(min(plan.Progress(), size-1)) // a full bar would end itself
		} else {
			bar.SetCurrent(plan.Progress())
		}
	}
	p.setDisplay(nil)
	bar.Abort(true)
	display.Wait()
}

// console gives the usual size to a terminal that claims to have none, as that of script does: no bar would fit.
type console struct{ mpb.ConsoleWriter }

func (c console) GetTermSize() (width, height int, err error) {
	width, height, err = c.ConsoleWriter.GetTermSize()
	return cmp.Or(width, 80), cmp.Or(height, 24), err
}

func newBar(display *mpb.Progress, size int64) *mpb.Bar {
	elapsed := decor.Elapsed(decor.ET_STYLE_GO, decor.WCSyncSpace)
	if size <= 0 {
		return display.New(0, mpb.NopStyle(), mpb.PrependDecorators(decor.CurrentKibiByte("% .1f read"), elapsed))
	}
	return display.AddBar(size,
		mpb.PrependDecorators(decor.CountersKibiByte("% .1f of % .1f")),
		mpb.AppendDecorators(decor.Percentage(), elapsed))
}

func (p *progress) wait(d time.Duration) bool {
	select {
	case <-p.stop:
		return false
	case <-time.After(d):
		return true
	}
}

func (p *progress) setDisplay(display *mpb.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.display = display
}

// print puts a message above the bar, and reports whether there is one.
func (p *progress) print(message []byte) bool {
	if p == nil {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.display == nil {
		return false
	}
	_, err := p.display.Write(message)
	return err == nil
}
