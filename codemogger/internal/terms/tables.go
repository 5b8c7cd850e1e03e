package terms

// abbreviations has a line for each word that programmers shorten.
const abbreviations = `address addr
allocate alloc
application app
argument arg
asynchronous async
attribute attr
authentication auth authn
authorization auth authz
boolean bool
buffer buf
button btn
calculate calc
callback cb
capacity cap
certificate cert
channel chan
character char
command cmd
compare cmp
concatenate concat
configuration config cfg conf
connection conn
constant const
context ctx
convert conv
current cur curr
database db
declaration decl
definition def
delete del
dependency dep
destination dest dst
development dev
dictionary dict
difference diff
directory dir
document doc
duplicate dup
element elem
environment env
error err
evaluate eval
exception exc
execute exec
expression expr
extension ext
format fmt
function func fn
generate gen
header hdr
identifier id ident
image img
implementation impl
index idx
information info
initialize init initialise
integer int
iterator iter
language lang
length len
library lib
manager mgr
maximum max
memory mem
message msg
minimum min
multiple multi
number num
object obj
option opt
package pkg
parameter param
password passwd pwd
pointer ptr
position pos
previous prev
process proc
property prop
random rand
receive recv
reference ref
regex regexp
repository repo
request req
response resp res
schedule sched
sequence seq
source src
specification spec
statement stmt
statistics stats
string str
synchronize sync
template tmpl
temporary temp tmp
transaction tx txn
utility util
value val
variable var
vector vec
websocket ws`

// synonyms has a line for each thing that code has several words for.
const synonyms = `add insert append
array list slice vector
begin start launch
cache memoize
call invoke
cancel abort
check validate verify
choose select pick
clear reset
close shutdown stop terminate
color colour
combine merge join
compute calculate
convert transform
copy clone
create make new build generate construct
decode parse deserialize unmarshal
delete remove drop strip
directory folder
duplicate distinct unique dedupe
emit dispatch publish
encode serialize marshal dump
error exception failure
escape quote sanitize
execute run
find search lookup locate
get fetch retrieve
guess detect infer
hash digest checksum
limit max
load read
map dictionary
middleware interceptor
permission privilege
print display show
raise throw
replace substitute
save store persist write
settings configuration config options
size length
split tokenize
throttle ratelimit
timeout deadline
traverse walk visit
wait await sleep`
