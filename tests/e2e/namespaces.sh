#!/bin/sh
# A scheduler, two executors and a client, each with a network of its own, joined by a bridge. One
# executor's link goes down in the middle of a run. The arguments are the binary and that run's
# command; the output is a query's rows, from both executors.
#
# `soak.rs` starts this in new network, mount and process namespaces, which end with it.
set -eu
aspectnews=$1
cluster=df://10.0.0.1:50050
export TMPDIR="$PWD" NO_PROXY='*'
trap '[ $? = 0 ] || tail -n 20 ./*.log >&2' EXIT

on() {
    machine=$1
    shift
    nsenter --net="$PWD/net$machine" "$@"
}

# Waits until the last line of the scheduler's log counts $1 executors.
await_executors() {
    timeout 300 sh -c "until tail -n 1 1.log | grep -q '^executors: $1'; do sleep 0.1; done"
}

ip link add name bridge up type bridge
for machine in 1 2 3 4; do
    touch net$machine
    unshare --net=net$machine true
    ip link add name link$machine up master bridge type veth peer name eth0 netns "$PWD/net$machine"
    on $machine ip address add 10.0.0.$machine/24 dev eth0
    on $machine ip link set eth0 up
    on $machine ip link set lo up
done

on 1 "$aspectnews" cluster scheduler --bind 10.0.0.1 >1.log 2>&1 &
on 2 "$aspectnews" cluster executor --bind 10.0.0.2 --cluster $cluster --threads 1 >2.log 2>&1 &
# This one leaves its address for the scheduler to see.
on 3 "$aspectnews" cluster executor --bind 0.0.0.0 --cluster $cluster --threads 1 >3.log 2>&1 &
await_executors 2

on 4 timeout 300 "$@" --cluster $cluster >4.log 2>&1 &
client=$!
timeout 300 sh -c "until grep -q 'working on' 2.log; do sleep 0.01; done"
ip link set link2 down
wait $client

await_executors 1
ip link set link2 up
await_executors 2
echo 'SELECT article_id, count(*) FROM sentences GROUP BY article_id ORDER BY article_id;' >query.sql
on 4 timeout 300 "$aspectnews" sql --format csv --cluster $cluster <query.sql
