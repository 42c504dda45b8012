package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/imagefile"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/internal/registry"
	"example.com/ssvr.git/loss"
)

var shells = []string{"bash", "zsh", "fish"}

func completionCommand() *cli.Command {
	return &cli.Command{
		Name: "completion", Usage: "print a script that completes this program's words in a shell", ArgsUsage: strings.Join(shells, "|"),
		Description: examples(
			"completion bash > ~/.local/share/bash-completion/completions/"+program,
			"completion fish > ~/.config/fish/completions/"+program+".fish",
		) + "\n\nFor zsh, put this in ~/.zshrc, after compinit: source <(" + program + " completion zsh)",
		Action: func(c *cli.Context) error {
			if err := wantArguments(c, 1, 1); err != nil {
				return err
			}
			var script string
			switch shell := c.Args().First(); shell {
			case "bash":
				script = bashCompletion(c.App)
			case "zsh":
				script = "autoload -U +X bashcompinit && bashcompinit\n" + bashCompletion(c.App)
			case "fish":
				script = fishCompletion(c.App)
			default:
				return registry.Unknown("shell", shell, shells)
			}
			_, err := io.WriteString(c.App.Writer, script)
			return err
		},
	}
}

// choices returns the words that may follow an option or a command. The parser's own completion
// knows neither them nor the default command.
func choices() map[string][]string {
	all := map[string][]string{
		"--model": filter.Builtins(), "-m": filter.Builtins(), "info": filter.Builtins(),
		"--recipe": recipe.Names(), "recipe": recipe.Names(),
		"--format": imagefile.Formats(), "list": listKinds, "completion": shells,
		"--kind": {string(recipe.Picture), string(recipe.Mask), string(recipe.Depth)},
	}
	for _, entry := range loss.List() {
		all["--loss"] = append(all["--loss"], entry.Name)
	}
	return all
}

// bashCompletion falls back on file names where no word of ours fits.
func bashCompletion(app *cli.App) string {
	var options, values strings.Builder
	var commands []string
	optionsOf := func(command *cli.Command) string {
		words := []string{"--help"}
		for _, flag := range command.Flags {
			words = append(words, "--"+flag.Names()[0])
		}
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(words))), " ")
	}
	for _, command := range app.VisibleCommands() {
		commands = append(commands, command.Name)
		fmt.Fprintf(&options, "      %s) words='%s' ;;\n", command.Name, optionsOf(command))
	}
	all := choices()
	for _, word := range slices.Sorted(maps.Keys(all)) {
		fmt.Fprintf(&values, "      %s) words='%s' ;;\n", word, strings.Join(all[word], " "))
	}
	return fmt.Sprintf(`_ssvr_filter() {
  local word=${COMP_WORDS[COMP_CWORD]} words=
  if [[ $word == -* ]]; then
    case ${COMP_WORDS[1]} in
%s      *) words='%s --version' ;;
    esac
  elif [[ $COMP_CWORD == 1 ]]; then
    words='%s'
  else
    case ${COMP_WORDS[COMP_CWORD-1]} in
%s    esac
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _ssvr_filter %s
`, &options, optionsOf(app.Command(defaultCommand)), strings.Join(commands, " "), &values, program)
}

func fishCompletion(app *cli.App) string {
	var script strings.Builder
	all, quote := choices(), strings.NewReplacer(`\`, `\\`, `'`, `\'`, "`", "").Replace
	for _, command := range app.VisibleCommands() {
		fmt.Fprintf(&script, "complete -c %s -n __fish_use_subcommand -a %s -d '%s'\n", program, command.Name, quote(command.Usage))
		when := "__fish_seen_subcommand_from " + command.Name
		if words := all[command.Name]; words != nil {
			fmt.Fprintf(&script, "complete -c %s -n '%s' -a '%s'\n", program, when, strings.Join(words, " "))
		}
		if command.Name == defaultCommand {
			var others []string
			for _, other := range app.VisibleCommands() {
				if other != command {
					others = append(others, other.Name)
				}
			}
			when = "not __fish_seen_subcommand_from " + strings.Join(others, " ")
		}
		for _, flag := range command.Flags {
			name, doc := flag.Names()[0], flag.(cli.DocGenerationFlag)
			fmt.Fprintf(&script, "complete -c %s -n '%s' -l %s -d '%s'", program, when, name, quote(doc.GetUsage()))
			if doc.TakesValue() {
				fmt.Fprintf(&script, " -r -a '%s'", strings.Join(all["--"+name], " "))
			}
			script.WriteByte('\n')
		}
	}
	return script.String()
}
