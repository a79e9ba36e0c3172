// Package apply makes Slurm's QoS, accounts, users and associations equal to the ones that you describe.
//
//	plan, err := apply.NewPlan(ctx, c, objects) // only reads
//	if err != nil {
//		return err
//	}
//	fmt.Print(plan)
//	err = plan.Execute(ctx)
//
// Unlike Update, apply resets what a desired object leaves unset to Slurm's
// default. A second apply writes nothing. Objects that are not named are left
// alone, unless [Prune] covers them. [Export] describes a live site.
//
// Planning takes a fixed number of lists, reads past any cache, and reports every
// mistake that it finds before anything is written. Execution goes through the
// client's verbs, one object at a time. It is not atomic; after a failure, plan
// and execute again.
package apply
