package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"clustertrail/shared/incident"
	"clustertrail/shared/store"
)

const (
	channelPrefix = "channel:"
	budgetWindow  = time.Hour
	// criticalExtra is how many critical incidents get through a budget that is used up.
	criticalExtra = 5
	summaryRows   = 20
)

func budgetKey(channel string) store.Key {
	return store.Key{Partition: "budget", Sort: channelPrefix + channel}
}

// budget is a channel's posts of the last hour, and the incidents that did not get one.
type budget struct {
	Posts []spending `json:"posts,omitempty"`
	// Since starts the hour of the present summary. Rows are the most urgent of the Held incidents.
	Since time.Time      `json:"since,omitzero"`
	Held  []string       `json:"held,omitempty"`
	Rows  []incident.Row `json:"rows,omitempty"`
	// Unlisted is how many more were held once Held was full.
	Unlisted int `json:"unlisted,omitempty"`
	// Mention is whom the routes of the held incidents name. Calls counts the times that one with such a route was held.
	Mention []string `json:"mention,omitempty"`
	Calls   int      `json:"calls,omitempty"`
	// Due is set while the summary does not show them all, or has yet to call their people.
	Due time.Time `json:"due,omitzero"`
}

func (b *budget) Timers() store.Timers { return timers(NotifyLane, b.Due, time.Time{}) }

type spending struct {
	Incident  string            `json:"incident"`
	At        time.Time         `json:"at"`
	Rule      string            `json:"rule"`
	Principal string            `json:"principal,omitempty"`
	Severity  incident.Severity `json:"severity,omitempty"`
	Warning   bool              `json:"warning,omitempty"`
}

func spendingOf(rec *record, now time.Time) spending {
	cause := rec.Own.Cause()
	return spending{Incident: rec.ID, At: now, Rule: cause.Rule, Principal: cause.Principal, Warning: rec.Own.IsWarning()}
}

// spend pays for a post if the budget allows it.
func (b *budget) spend(want spending, limit int, severity incident.Severity) bool {
	b.Posts = slices.DeleteFunc(b.Posts, func(post spending) bool { return want.At.Sub(post.At) >= budgetWindow })
	want.Severity = severity
	if severity == incident.Critical {
		limit += criticalExtra
	}
	if !b.allows(want, limit) {
		return false
	}
	b.Posts = slices.DeleteFunc(b.Posts, func(post spending) bool { return post.Incident == want.Incident })
	b.Posts = append(b.Posts, want)
	return true
}

// allows gives one caller at most half of the budget and one rule three quarters, so that a storm leaves room for other incidents.
// Warnings count only against other warnings: they never take an incident's place.
func (b *budget) allows(want spending, limit int) bool {
	total, byRule, byPrincipal := 0, 0, 0
	for _, post := range b.Posts {
		if post.Incident == want.Incident {
			return true // Paid for by an attempt that failed.
		}
		if post.Warning && !want.Warning {
			continue
		}
		total++
		// A storm of lesser incidents does not use up the share of a more severe one of the same rule.
		if post.Rule == want.Rule && post.Severity.Rank() >= want.Severity.Rank() {
			byRule++
		}
		if post.Principal != "" && post.Principal == want.Principal {
			byPrincipal++
		}
	}
	return total < limit && 4*byRule < 3*limit && 2*byPrincipal < limit
}

// maxHeld keeps the item small. Further incidents are still counted, listed by severity and mentioned.
const maxHeld = 5000

func (b *budget) total() int { return len(b.Held) + b.Unlisted }

// hold lists an incident in the summary, or replaces its row there.
func (b *budget) hold(row incident.Row, mention []string, now time.Time) {
	if now.Sub(b.Since) >= budgetWindow && b.Due.IsZero() {
		*b = budget{Posts: b.Posts, Since: now}
	}
	switch {
	case slices.Contains(b.Held, row.ID):
	case len(b.Held) < maxHeld:
		b.Held = append(b.Held, row.ID)
	default:
		b.Unlisted++
	}
	if len(mention) > 0 {
		b.Mention = appendNew(b.Mention, mention)
		b.Calls++
	}
	b.Rows = slices.DeleteFunc(b.Rows, func(old incident.Row) bool { return old.ID == row.ID })
	b.Rows = mostSevereRows(append(b.Rows, row))
	b.Due = now
}

// mostSevereRows keeps as many rows as a summary shows. Among equals, each cluster's first row comes before
// any cluster's second, so that one cluster's storm does not push another off the list.
func mostSevereRows(rows []incident.Row) []incident.Row {
	turn, seen := map[string]int{}, map[[2]string]int{}
	for _, row := range rows {
		where := [2]string{row.Account, row.Cluster}
		turn[row.ID] = seen[where]
		seen[where]++
	}
	slices.SortStableFunc(rows, func(a, b incident.Row) int {
		return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), turn[a.ID]-turn[b.ID])
	})
	return rows[:min(len(rows), summaryRows)]
}

// withinBudget pays for a post, or puts the incident in the channel's summary.
func (s *sending) withinBudget(ctx context.Context, channel string) (allowed bool, _ error) {
	e, severity := s.engine, s.rec.InMessage().Severity
	limit := e.Config.Slack.PostsPerHour
	// One that ended before it could be posted is only listed.
	over := s.rec.State == incident.Resolved
	// One that has got worse since it was listed counts as new.
	held := s.sent.doc.Held
	listed := !held.IsZero() && !s.rec.Latest(urgent...).At.After(held)
	if listed {
		// It gets another chance if it is still going on an hour later. It may use only half of the budget, so newer ones go first.
		if over {
			return false, nil
		}
		goesOn, again, err := e.aliveAfter(ctx, s.rec, held.Add(budgetWindow), s.now)
		s.again = soonest(s.again, again)
		if err != nil || !goesOn && severity != incident.Critical {
			return false, err
		}
		limit = (limit + 1) / 2
	}
	if _, err := e.checkBreaker(ctx, s.now); err != nil {
		return false, err
	}

	mention := s.routing.Mention
	if over {
		mention = nil
	}
	err := store.Update(ctx, e.Store, func(tx *store.Tx) error {
		b, err := store.Load[budget](ctx, tx, budgetKey(channel))
		if err != nil {
			return err
		}
		allowed = !over && b.spend(spendingOf(s.rec, s.now), limit, severity)
		if !allowed && !listed {
			b.hold(s.rec.Row(), mention, s.now)
		}
		tx.Save(budgetKey(channel), b)
		return nil
	})
	if err != nil || allowed || listed {
		return allowed, err
	}
	s.sent.doc.Held = s.now
	s.overflowed = append(s.overflowed, channel)
	if s.rec.Place.ChildCount > 0 {
		s.again = soonest(s.again, s.now.Add(budgetWindow))
	}
	return false, s.sent.hold(ctx)
}
