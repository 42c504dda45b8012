package cli

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

// examples returns the part of a command's help that shows it in use.
func examples(lines ...string) string {
	return "Examples:\n  " + program + " " + strings.Join(lines, "\n  "+program+" ")
}

// within returns an option's check of its value.
func within[T int | float64](name string, low, high T) func(*cli.Context, T) error {
	return func(_ *cli.Context, v T) error {
		if !(v >= low && v <= high) {
			return fmt.Errorf("--%s is %v; it must be from %v to %v", name, v, low, high)
		}
		return nil
	}
}

func switchFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.BoolFlag{Name: name, Aliases: aliases, Usage: usage, DisableDefaultText: true}
}

func quietFlag() cli.Flag { return switchFlag("quiet", "show no progress", "q") }

func threadsFlag() cli.Flag {
	return &cli.IntFlag{Name: "threads", Usage: "use at most `N` threads", DefaultText: "all cores", Action: within("threads", 0, 1<<16)}
}

func modelFlag(usage string, value ...string) cli.Flag {
	return &cli.StringSliceFlag{
		Name: "model", Aliases: []string{"m"}, Value: cli.NewStringSlice(value...), KeepSpace: true,
		Usage: usage + " a built-in model's `NAME` or a model file; repeat it for a chain",
	}
}

func withFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "with", KeepSpace: true, Usage: "give the recipe's input `NAME=PATH`, a file or a folder"}
}

func weightsFlag() cli.Flag {
	return &cli.StringFlag{Name: "weights", Aliases: []string{"mask"}, Usage: "count each pixel by the images at `PATH`: black is unknown, white counts in full"}
}

// parameters are the options that set a parameter of a recipe's maps, in the order in which they do so.
var parameters = []struct {
	option, parameter, usage string
	float                    bool
	training                 bool // whether train has the option too
}{
	{"max-disparity", "max-disparity", "search up to `N` pixels for stereo matches", false, true},
	{"min-disparity", "min-disparity", "search from `N` pixels for stereo matches", false, true},
	{"noise", "sigma-override", "take the noise to have this `SIGMA`, in 8-bit levels", true, false},
}

func parameterFlags(training bool) (flags []cli.Flag) {
	for _, p := range parameters {
		switch {
		case training && !p.training:
		case p.float:
			flags = append(flags, &cli.Float64Flag{Name: p.option, Usage: p.usage, DefaultText: "estimated"})
		default:
			flags = append(flags, &cli.IntFlag{Name: p.option, Usage: p.usage, DefaultText: "the recipe's"})
		}
	}
	return flags
}

// withParameters sets those that were given, on a recipe or on a chain of filters.
func withParameters[T interface{ WithParam(string, any) (T, error) }](c *cli.Context, of T) (_ T, err error) {
	for _, p := range parameters {
		if !c.IsSet(p.option) {
			continue
		}
		if of, err = of.WithParam(p.parameter, c.Value(p.option)); err != nil {
			return of, fmt.Errorf("--%s: %w", p.option, err)
		}
	}
	return of, nil
}
