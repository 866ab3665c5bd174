package denial

import (
	"context"
	"strings"
	"time"

	"github.com/samber/lo"

	"clustertrail/internal/awscli"
	"clustertrail/internal/draft"
	"clustertrail/shared/cluster"
	"clustertrail/shared/incident"
	"clustertrail/shared/internal/amend"
	"clustertrail/shared/logtext"
	"clustertrail/shared/policy"
	"clustertrail/shared/rule"
)

var sensitiveAction = denialRule{
	Doc: rule.Doc{
		ID:    "audit.sensitive-action",
		Title: "Someone tried to gain access or to turn off monitoring",
		When: "Anyone is denied an action that turns off logging or detection, or a cluster's pod, node or operator " +
			"is denied one that gains more access. The actions of a component's reference policy do not count.",
		Fix: "Find who called and what their sessions did. It never advises granting the action or loosening a guardrail.",
	},
	Check: checkSensitive,
}

func checkSensitive(_ context.Context, r *request) (findings, error) {
	purpose, via := r.purpose(), r.who.from.Via
	// People and pipelines manage IAM every day, so only their tampering counts.
	routine := purpose == toEscalate && (via == cluster.Outside || via == cluster.ControlPlane)
	if purpose == "" || routine || r.Fault != "" || r.who.component.Lists(r.Action) {
		return nil, rule.ErrNotApplicable
	}
	f := r.finding(incident.Likely)
	f.Say("%s called %s, which can be used to %s. AWS refused the call.", actor(r), r.Action, purpose)
	r.history.State.cite(&f.Finding)
	f.citeDenies(r.own)
	f.citePolicies()
	if r.PolicyARN != "" {
		f.Cite("The policy that refused is %s.", r.PolicyARN)
	}
	if r.identity.err == nil && r.own.Allows.Apply() == policy.No {
		f.Cite("None of the caller's policies allows it.")
	}
	f.Fix = investigate(r.who, r.history.State.origins, r.history.Seen.First)
	return f.FoundDespite(r.identity.err)
}

// actor names people by their sessions, since they share roles.
func actor(r *request) string {
	people := lo.CoalesceSliceOrEmpty(r.history.State.People, r.history.State.Sessions)
	if r.who.from.Via == cluster.Outside && len(people) > 0 {
		return logtext.List(people, 3) + " (" + r.who.name() + ")"
	}
	return r.who.subject()
}

// investigate is the fix of both audit rules.
func investigate(who caller, seen origins, since time.Time) incident.Fix {
	find := incident.Do("Find who holds these credentials, and ask them whether they made the calls.")
	switch w := who.from.Workload; {
	case w.Namespace != "" && w.ServiceAccount != "":
		find = incident.Do("Find the pods, and ask their owner whether the calls are intended.",
			logtext.Command("kubectl", "-n", w.Namespace, "get", "pods", "-o", "wide",
				"--field-selector", "spec.serviceAccountName="+w.ServiceAccount))
	case who.Instance() != "":
		find = incident.Do("Any pod on instance " + who.Instance() +
			" may have used its role. Ask their owners whether the calls are intended.")
	}
	names := lo.Take(seen.Sessions, 3)
	if who.User() != "" {
		names = []string{who.User()}
	}
	var lookups []string
	for _, name := range names {
		values := []string{awscli.JSON([]map[string]string{{"AttributeKey": "Username", "AttributeValue": name}})}
		if !since.IsZero() {
			values = append(values, "--start-time", since.Add(-time.Hour).Format(time.RFC3339))
		}
		lookups = append(lookups, who.aws("cloudtrail lookup-events --lookup-attributes", values...))
	}
	return draft.Fix("Do not grant anything. Find out who made the calls, and what else those sessions did.",
		find,
		incident.Do("See in CloudTrail what else the sessions did. Repeat it in each region that you use, and in us-east-1.",
			lookups...),
		revoke(who))
}

func revoke(who caller) incident.Step {
	const unexplained = "If nobody can explain the calls, "
	switch {
	case who.IsPerson():
		return incident.Do(unexplained + "disable the user in IAM Identity Center and end their sessions there.")
	case who.Role() == "":
		return incident.Do(unexplained + "deactivate the access keys and isolate whatever holds them.")
	}
	before, after, _ := strings.Cut(amend.Document(policy.Statement{
		Effect:    policy.Deny,
		Action:    policy.List{"*"},
		Resource:  policy.List{"*"},
		Condition: condition("DateLessThan", "aws:TokenIssueTime", "NOW"),
	}), "NOW")
	put := awscli.Global("iam put-role-policy --role-name %s --policy-name AWSRevokeOlderSessions --policy-document",
		who.Role())
	return incident.Do(unexplained+"isolate the workload, then revoke the role's sessions. "+
		"All users of the role lose theirs too.",
		put+" "+logtext.Quote(before)+`"$(date -u +%Y-%m-%dT%H:%M:%SZ)"`+logtext.Quote(after))
}
