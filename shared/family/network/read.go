package network

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"clustertrail/internal/message"
	"clustertrail/shared/lazyre"
	"clustertrail/shared/rule"
	"clustertrail/shared/tfplan"
)

const makePlanJSON = "run `terraform plan -out plan.out && terraform show -json plan.out > plan.json`, and explain plan.json"

// maxBlockHeader is longer than a block's type and labels.
const maxBlockHeader = 300

var (
	// jsonStart finds the JSON after whatever a wrapper or a shell printed first.
	jsonStart = lazyre.New(`(?m)^\s*\{\s*"`)
	// terraformBlock opens a block of source, or a resource in the plan that Terraform prints for people.
	terraformBlock = lazyre.New(`(?m)^[ \t]*(?:[-+~/]+ )?` +
		`(?:(?:resource|data|module|provider|variable)(?:[ \t]+["“][\w-]+["”]){1,2}|terraform)[ \t]*\{`)
	// terraformError marks output that quotes source only to say where something failed.
	terraformError = lazyre.New(`(?m)^[^#/"\n=]*\b(?:Error|error\(s\) occurred):|on \S+\.tf line \d+`)
)

// documentSigns spare a long log the patterns. Every plan, install-config and Terraform text has one.
var documentSigns = []string{
	"format_version", "baseDomain",
	`resource "`, `data "`, `module "`, `provider "`, `variable "`, "“", "terraform {", "terraform{",
}

func read(paste rule.Paste) ([]rule.Observation[state], error) {
	if !slices.ContainsFunc(documentSigns, func(sign string) bool { return strings.Contains(paste.Text, sign) }) {
		return nil, nil
	}
	layouts, err := layoutsIn(message.Unframe(paste.Text), paste.Plan)
	var observations []rule.Observation[state]
	for n, l := range layouts {
		observations = append(observations, rule.Observation[state]{
			Key:   "file/" + strconv.Itoa(n) + "/" + l.Cluster.Name,
			State: state{Region: l.Cluster.Region, Planned: l},
		})
	}
	return observations, err
}

func layoutsIn(text, planOfText string) ([]*layout, error) {
	if strings.Contains(text, `"format_version"`) {
		if at := jsonStart.FindStringIndex(text); at != nil {
			return layoutsInPlan(text[at[0]:])
		}
	}
	if settings, found := installSettings(text); found {
		l, err := parseInstallConfig(settings)
		if err != nil {
			return nil, fmt.Errorf("not a usable install-config: %w", err)
		}
		return []*layout{l}, nil
	}
	if !hasTerraformBlock(text) {
		return nil, nil
	}
	// Beside an error, source is only background.
	isBackground := terraformError.MatchString(text)
	if planOfText != "" {
		return layoutsInText(planOfText, isBackground)
	}
	if isBackground {
		return nil, nil
	}
	return nil, errors.New("this Terraform text could not be read as .tf source; " + makePlanJSON)
}

func hasTerraformBlock(text string) bool {
	for line := range strings.Lines(text) {
		opening, _, opens := strings.Cut(line, "{")
		if opens && len(opening) < maxBlockHeader && terraformBlock.MatchString(opening+"{") {
			return true
		}
	}
	return false
}

func layoutsInPlan(text string) ([]*layout, error) {
	if !strings.Contains(text, `"terraform_version"`) && !strings.Contains(text, `"planned_values"`) {
		return nil, nil
	}
	plan, err := tfplan.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("not a usable Terraform plan: %w; %s", err, makePlanJSON)
	}
	layouts := slices.Concat(eksLayouts(plan), aksLayouts(plan))
	if len(layouts) == 0 {
		// The plan was understood, and there is nothing in it to fault.
		return []*layout{{}}, nil
	}
	return layouts, nil
}

// addSetting notes a range that a plan sets, and reports whether the provider's default holds instead.
func (l *layout) addSetting(r role, setting string, value tfplan.Value) (isDefault bool) {
	if cidr, ok := parseRange(value.String()); ok {
		l.add(r, setting, cidr)
		return false
	}
	if !value.Computed() {
		l.gap("Could not check the %s: the input does not show the value of %s.", r, setting)
	}
	return value.Computed()
}

// addRemote notes each range of a plan's destination as a remote like far.
func (l *layout) addRemote(destination tfplan.Value, far remote) {
	if destination.Unknown() || slices.ContainsFunc(destination.List(), tfplan.Value.Unknown) {
		l.gap("Could not check the remote range of %s: it is known only after apply.", far.Source)
	}
	for _, cidr := range parseRanges(destination.Strings()...) {
		far.CIDR = cidr
		if !slices.ContainsFunc(l.Remotes, func(other remote) bool { return other.CIDR == cidr && other.Target == far.Target }) {
			l.Remotes = append(l.Remotes, far)
		}
	}
}

// nameOf falls back on the address, for a name that is known only after apply.
func nameOf(r *tfplan.Resource) string { return cmp.Or(r.Get("name").String(), r.Address) }
