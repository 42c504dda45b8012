// Package cli is the ssvr-filter command. A program that imports packages which register
// losses or features, and then calls [Main], is an ssvr-filter that has them.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"github.com/urfave/cli/v2"

	"example.com/ssvr.git/kernels"
)

const program, defaultCommand = "ssvr-filter", "apply"

// Main runs the command line of this process, and exits.
func Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(Run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// Run runs a command line, given without the program's name, and returns its exit status.
// A path of "-" reads the process's standard input.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	app := &cli.App{
		Name:        program,
		HelpName:    program,
		Usage:       "learn an image filter from before/after pairs, and apply it",
		UsageText:   program + " IN OUT    (denoise a picture, or a folder of them)\n" + program + " COMMAND [options] [arguments]",
		Commands:    []*cli.Command{applyCommand(), trainCommand(), evalCommand(), demoCommand(), infoCommand(), listCommand(), recipeCommand(), completionCommand()},
		Description: examples("noisy.jpg clean.png", "photos/ clean/", "train --output look.ssvr before/ after/", "apply --model look.ssvr new/ out/", "apply --help"),
		Writer:      stdout,
		ErrWriter:   stderr,

		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
		OnUsageError:              usageError,
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		app.Version = fmt.Sprintf("%s, %v kernels", build.Main.Version, kernels.Current())
	}
	for _, c := range app.Commands {
		c.OnUsageError, c.HideHelpCommand = usageError, true
	}
	err := kernels.VariableError()
	if err == nil {
		err = app.RunContext(ctx, append([]string{program}, arrange(app, args)...))
	}
	if err != nil {
		say(stderr, "%s: %v", program, interruption(err))
		return 1
	}
	return 0
}

// interruption puts a cancelled context in a user's words.
func interruption(err error) error {
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted")
	}
	return err
}

func usageError(c *cli.Context, err error, _ bool) error {
	return fmt.Errorf("%w; see %s --help", err, c.Command.HelpName)
}

// arrange makes apply the default command, and moves options in front of the arguments,
// where the parser looks for them.
func arrange(app *cli.App, args []string) []string {
	if len(args) == 0 || slices.Contains([]string{"help", "-h", "-help", "--help", "-v", "-version", "--version"}, args[0]) {
		return args
	}
	command := app.Command(args[0])
	if command == nil {
		command = app.Command(defaultCommand)
	} else {
		args = args[1:]
	}
	options, rest := []string{command.Name}, []string{"--"}
	for i := 0; i < len(args); i++ {
		name, isOption := strings.CutPrefix(args[i], "-")
		if name == "-" {
			rest = append(rest, args[i+1:]...)
			break
		}
		if !isOption || name == "" {
			rest = append(rest, args[i])
			continue
		}
		options = append(options, args[i])
		takesValue := slices.ContainsFunc(command.Flags, func(f cli.Flag) bool {
			return slices.Contains(f.Names(), strings.TrimPrefix(name, "-")) && f.(cli.DocGenerationFlag).TakesValue()
		})
		if takesValue {
			if i++; i == len(args) {
				return options // the parser says that the value is missing
			}
			options = append(options, args[i])
		}
	}
	return append(options, rest...)
}

// wantArguments checks the number of a command's arguments.
func wantArguments(c *cli.Context, least, most int) error {
	if c.NArg() < least || c.NArg() > most {
		return fmt.Errorf("%s takes %s, but got %q; see %s --help", c.Command.Name, c.Command.ArgsUsage, c.Args().Slice(), c.Command.HelpName)
	}
	return nil
}

// say prints a line. Names and descriptions come from files, so control characters, which
// a terminal would obey, are shown as a mark.
func say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, fmt.Sprintf(format, args...)))
}

func printJSON(c *cli.Context, v any) error { return json.NewEncoder(c.App.Writer).Encode(v) }
