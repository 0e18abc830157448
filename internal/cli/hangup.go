package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

const hangUpCheck = 500 * time.Millisecond

func isOverSSH() bool { return os.Getenv("SSH_CONNECTION") != "" }

// untilHangUp ends when the terminal or the SSH session that started the server does, unless nohup says to go on.
// A server left behind would keep its port, and the next tunnel would lead to it.
func untilHangUp(ctx context.Context) (context.Context, context.CancelFunc) {
	if signal.Ignored(syscall.SIGHUP) {
		return context.WithCancel(ctx)
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	// `ssh HOST COMMAND` gives the command no terminal, and so no signal: sshd only closes its pipes.
	if isOverSSH() && os.Getenv("SSH_TTY") == "" {
		go func() {
			defer stop()
			for !hasLostReader(os.Stdout) || !hasLostReader(os.Stderr) {
				select {
				case <-ctx.Done():
					return
				case <-time.After(hangUpCheck):
				}
			}
		}()
	}
	return ctx, stop
}
