package knownerror

import (
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"

	"clustertrail/internal/awscli"
	"clustertrail/internal/draft"
	"clustertrail/internal/known"
	"clustertrail/shared/account"
	"clustertrail/shared/incident"
	"clustertrail/shared/lazyre"
	"clustertrail/shared/logtext"
	"clustertrail/shared/policy"
	"clustertrail/shared/rule"
)

const mountAction = "elasticfilesystem:ClientMount"

var fileSystemID = lazyre.New(`\bfs-[0-9a-f]{8,40}\b`)

// refusedMount is the file system that refused a mount, or "" if the match is of something else
// or the text does not name exactly one.
func refusedMount(m known.Match, text string) string {
	if m.Entry.Action != mountAction {
		return ""
	}
	ids := lo.Uniq(fileSystemID.FindAllString(m.Message.Line, -1))
	if len(ids) == 0 {
		ids = lo.Uniq(fileSystemID.FindAllString(text, -1))
	}
	return lo.Ternary(len(ids) == 1, lo.FirstOrEmpty(ids), "")
}

// readMountPolicy adds what the file system's policy says. The text does not show the client, so nothing is confirmed.
func readMountPolicy(ctx context.Context, r *account.Reader, id string, d *incident.Diagnosis) {
	source, err := r.ResourcePolicy(ctx, "arn:aws:elasticfilesystem:::file-system/"+id)
	var document policy.Document
	if err == nil && source.Document != "" {
		document, err = policy.Parse("its policy", source.Document)
	}
	if err != nil {
		rule.Unchecked(d, err)
		return
	}
	f := draft.Finding{Finding: d.Findings[0]}
	f.Evidence = slices.Clone(f.Evidence)
	result := policy.Evaluate(policy.Request{Action: mountAction}, document)
	for _, m := range lo.Take(slices.Concat(result.Denies, result.Allows), maxFindings) {
		f.Cite("In %s, %s.", m, describeGrant(m.Statement))
	}
	admitsAnyone := func(m policy.Match) bool {
		return slices.Contains(m.Statement.Principal["AWS"], "*") || len(m.Statement.NotPrincipal) > 0
	}
	switch {
	case source.Document == "":
		f.Say("File system %s has no policy now, so it lets any client mount it. "+
			"The usual other cause is an access point whose root directory does not exist.", id)
		f.Fix = draft.Fix("Create the access point's root directory, or give the access point an owner and permissions to create it with.")
		f.Do("See whether the access point has CreationInfo.",
			awscli.Command(r.Region, "efs describe-access-points --file-system-id %s", id))
	case !slices.ContainsFunc(result.Allows, admitsAnyone):
		f.Say("The policy of file system %s lets no anonymous client mount it. "+
			"The mount needs the iam option, and a role that this policy or its own allows.", id)
	}
	d.Findings = append([]incident.Finding{f.Finding}, d.Findings[1:]...)
}

func describeGrant(s policy.Statement) string {
	who := logtext.List(s.Principal["AWS"], 3)
	switch who {
	case "*":
		who = "every client"
	case "":
		who = "some clients"
	}
	words := mountAction + " is " + lo.Ternary(s.Effect == policy.Allow, "allowed", "denied") + " to " + who
	if conditions := lo.Map(s.Conditions(), func(c policy.Condition, _ int) string { return c.String() }); len(conditions) > 0 {
		words += " if " + strings.Join(conditions, " and ")
	}
	return words
}
