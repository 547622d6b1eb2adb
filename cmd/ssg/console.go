package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"ssg/internal/jsonline"
)

// console is a command's standard streams.
type console struct {
	in       io.Reader
	out, err io.Writer
}

func consoleOf(cmd *cobra.Command) console {
	return console{cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()}
}

func (c console) canAsk() bool { return isTerminal(c.in) && isTerminal(c.err) }

// agrees asks a question, and waits for the answer or an interrupt.
func (c console) agrees(ctx context.Context, question string) bool {
	fmt.Fprint(c.err, question, " [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(c.in).ReadString('\n') // No answer is a no.
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case said := <-answer:
		return said == "y" || said == "yes"
	case <-ctx.Done():
		return false
	}
}

func (c console) sayWaiting() { fmt.Fprintln(c.err, "Waiting for another ssg to finish...") }

// interruptible gives a context that ends when the user or the system tells the command to.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func useColour(out io.Writer) bool { return isTerminal(out) && os.Getenv("NO_COLOR") == "" }

func printJSON(out io.Writer, value any) error {
	line, err := jsonline.Of(value)
	if err == nil {
		_, err = out.Write(line)
	}
	return err
}

func localTime(moment time.Time) string { return moment.Local().Format(time.DateTime) }

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
