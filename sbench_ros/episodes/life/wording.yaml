# The words of a life. Every fifth pattern of each kind is kept for test suites.
# A change here changes the named suites.
patterns:
  errand:
    - I need {it} {there} for a bit.
    - Could you put {it} {there} for now?
    - Just for today, put {it} {there}.
    - Please set {it} down {there} for the moment.
    - Do me a favour and pop {it} {there} for a while.
    - Leave {it} {there} for me, just this once.
    - I would like {it} {there} for an hour or so.
    - For now, {it} can go {there}.
    - Would you mind putting {it} {there} for a moment?
    - Right now I could do with {it} {there}.
  hide:
    - Shut {it} away somewhere.
    - Please put {it} somewhere out of sight.
    - Find a place with a door for {it}.
    - I am tired of seeing {it}. Shut it in somewhere.
    - Could you stow {it} where nobody sees it?
    - Get {it} out of the way, behind some door.
    - Hide {it} for me, wherever you like.
    - Would you tuck {it} away somewhere that shuts?
    - Put {it} anywhere that closes, please.
    - Make {it} disappear for a while. You choose where.
  left:
    - I left {it} {there}.
    - I have just put {it} {there}.
    - If anyone asks, {it} is {there} now.
    - By the way, I moved {it}. It is {there}.
    - You will find {it} {there}. I put it there a minute ago.
    - So that you know, {it} has ended up {there}.
    - I dropped {it} off {there}.
    - I was done with {it}, so I put it {there}.
    - "{it}? I have just set it down {there}."
    - A moment ago I stuck {it} {there}.
  had:
    - I had {it} just now.
    - I borrowed {it} for a minute.
    - Guess who has been using {it}.
    - I came across {it} a moment ago.
    - That was me, walking off with {it}.
    - I have finished with {it}.
    - I picked up {it} just then.
    - I needed {it} for something.
    - I have been carrying {it} around.
    - In case you wondered about {it}, I took it.
  left it:
    - I have put it {there}.
    - It is {there} now.
    - Anyway, I left it {there}.
    - In the end I set it down {there}.
    - It has ended up {there}.
    - You will find it {there}.
    - I stuck it {there} afterwards.
    - Then I popped it {there}.
    - Now it is sitting {there}.
    - I have left it {there}, if you need it.
  own:
    - "{it} is mine."
    - "{it} belongs to me, you know."
    - Nobody else is to use {it}. It is mine.
    - I am keeping {it}. It is my own.
    - Mine is {it}, in case you wondered.
    - Do you like {it}? It is mine.
    - I am the owner of {it}.
    - Be careful with {it}, because it is mine.
    - Of all those, {it} is the one that I own.
    - "{it} was a present for me, so it is mine."
  own instead:
    - "{it} is mine from now on, and {old} no longer is."
    - I have swapped {old} for {it}. That one is mine now.
    - I gave up {old}. Mine is {it} now.
    - From today {it} belongs to me, in place of {old}.
    - Goodbye to {old}. I have made {it} my own.
    - Mine used to be {old}, but now it is {it}.
    - I do not own {old} any more. I own {it}.
    - Instead of {old}, {it} is mine now.
    - "{old} is not mine any longer, but {it} is."
    - I have traded {old} in, and {it} is my new one.
  use:
    - I will take {it} this time.
    - This time I choose {it}.
    - I think I will use {it}.
    - It is {it} for me, thank you.
    - I am going with {it}.
    - I am helping myself to {it}.
    - I have picked {it} this time.
    - I fancy using {it} right now.
    - My choice this time is {it}.
    - I shall help myself to {it}.
  put away:
    - Put away {it}, in any order. Just for today they go {there}.
    - Just this once, please put {it} away {there}, in whichever order you like.
    - Time to put away {it}. For today only, they all go {there}.
    - Would you put away {it}? For today, anywhere {there} will do.
    - I want {it} put away {there}, just for today. The order is up to you.
    - Can you put {it} away for me, {there} for now?
    - Help me put away {it}. For the moment they can go {there}.
    - "{it} need putting away. Put them {there} for today."
    - Start wherever you like, and put {it} away {there} for the time being.
    - One by one, put {it} away {there}, only for today.
  job:
    - "Here is a job for the {name}: put {it} {there}."
    - I have a job for the {name}. Put {it} {there}.
    - For the {name}, please put {it} {there} right away.
    - We are getting ready for the {name}. Your job is to put {it} {there}.
    - "The {name} is coming up, so here is a job: {it} must go {there} now."
    - "A quick job for the {name}: take {it} and put them {there}."
    - I need {it} {there} now. It is a job for the {name}.
    - Could you do a job for the {name}? Put {it} {there}.
    - Your job for the {name} is to put {it} {there}. Off you go.
    - Put {it} {there}, please. That is the job for the {name}.
  plan:
    - "Not yet, but when I ask: for the {name}, put {it} {there}."
    - There is a job for the {name}, for later. You are to put {it} {there}.
    - Keep this in mind for the {name}. When I say so, put {it} {there}.
    - Later on, for the {name}, I will want {it} {there}. Wait until I ask.
    - "One for your list, and not for now: {it} must go {there} for the {name}."
    - For the {name} we will need {it} {there}. Do not start yet.
    - I will tell you when, but the job for the {name} is to put {it} {there}.
    - Some time soon you will put {it} {there}, for the {name}. Not today.
    - Make a note for the {name}. On my word, {it} are to go {there}.
    - The {name} will need {it} {there}. Hold off until I tell you.
  about:
    - About the job for the {name}.
    - I have been thinking about the {name}.
    - One more thing about the {name}.
    - There is a change to the job for the {name}.
    - You remember what I wanted for the {name}?
    - I have one more thought on the {name}.
    - Let me amend my plan for the {name}.
    - Going back to the {name} for a second.
    - I have had second thoughts on the {name}.
    - Listen, it is about the {name}.
  never mind:
    - Never mind {it}.
    - You can leave {it} out of it.
    - We will not need {it} for that after all.
    - Cross {it} off that list.
    - Forget about {it}. The rest stands.
    - Skip {it} when you do it.
    - That no longer includes {it}.
    - Do it without {it}.
    - Drop {it} from that, and keep the rest.
    - On reflection, {it} can stay out of it.
  whenever:
    - Whenever {when}, put {it} {there}.
    - "A standing order: when {when}, {it} goes {there}."
    - Every time {when}, I want {it} {there}.
    - When {when}, always put {it} {there}.
    - Make it a habit to put {it} {there} whenever {when}.
    - If {when}, your job is to put {it} {there}. That holds every time.
    - From now on, put {it} {there} as soon as {when}.
    - Any time that {when}, see to it that {it} is {there}.
    - Remember that when {when}, {it} has to go {there}.
    - "{it} should be put {there} each time that {when}."
  instead:
    - That replaces what I said about it before.
    - Forget my earlier order for that.
    - This is instead of the old arrangement.
    - What I told you for that last time no longer holds.
    - The earlier plan for that is off.
    - Do that, and not what I asked for before.
    - It takes the place of my last order for that.
    - Scrap the previous version.
    - I know that I said something else before. This is what counts.
    - My old instruction for that is cancelled.
  event:
    - The {name} starts now.
    - Right, it is time for the {name}.
    - Here we go. The {name} is beginning.
    - We are starting the {name} this minute.
    - Let the {name} begin!
    - Everyone is ready, so the {name} can start.
    - Now for the {name}. Things may get moved about.
    - The {name} is just getting under way.
    - Stand back, we are about to have the {name}.
    - And with that, the {name} is on.
  rule:
    - We keep the {group} {there}.
    - As a rule, we store the {group} {there}.
    - In this house, the place for the {group} is {there}.
    - Remember that we normally put the {group} {there}.
    - When you tidy up, put the {group} {there}.
    - The usual home of the {group} is {there}.
    - We always keep the {group} {there}.
    - Our habit is to leave the {group} {there}.
    - In general you should put the {group} away {there}.
    - In case you wonder, we keep the {group} {there}.
  example:
    - "{it} belongs {there}, with the rest of the {group}."
    - Like all the {group}, {it} is kept {there}.
    - We put {it} {there}, as we do all the {group}.
    - The place for {it} is {there}, since we keep the {group} there.
    - As usual with the {group}, {it} lives {there}.
    - I always put {it} back {there}, where we keep the {group}.
    - "{it} counts among the {group}, so its home is {there}."
    - We store {it} and the rest of the {group} {there}.
    - Where does {it} go? With the {group}, {there}.
    - It is right to put {it} {there}, along with the {group}.
  tidy:
    - Put {it} away, please.
    - Please tidy {it} away.
    - "{it} needs putting away."
    - Put {it} where it belongs.
    - Would you take {it} to its proper place?
    - Could you see that {it} gets put away?
    - Tidy {it} up for me.
    - Put {it} in its right place, please.
    - Take {it} to its home, please.
    - Do put {it} where we keep such things.
  new rule:
    - From now on we keep the {group} {there}.
    - I have changed my mind. We will store the {group} {there}.
    - "A new rule: put the {group} {there}."
    - The old place does not work. In future, put the {group} {there}.
    - Starting today, the home of the {group} is {there}.
    - We are moving the {group}. The new place is {there}.
    - Please put the {group} {there} from here on.
    - I have reorganised, and we now keep the {group} {there}.
    - Forget the old spot for the {group}. It is {there} now.
    - As of now, tidy the {group} away {there}.
  correct:
    - No, {it} does not go there any more. Come and see where I put it.
    - That is not the place for {it} now. Follow me.
    - Not there, not any longer. I will show you where {it} goes.
    - We have stopped keeping {it} there. Come along, and look.
    - Wrong place for {it}, these days. Watch where I take it.
    - Oh no, that was the old spot. Let me show you where {it} belongs.
    - I will have to move {it} to its new home. Come with me.
    - Things like {it} go somewhere else now. Come and have a look.
    - That used to be right for {it}. Let me show you its place today.
    - Hm, no. I will take {it} to where it belongs now. You come too.
  exception:
    - There is an exception for {whose} {group}. Put those {there}.
    - As an exception, we keep {whose} {group} {there}.
    - We treat {whose} {group} differently. They go {there}.
    - Mind you, {whose} {group} go {there} instead.
    - The usual place is not for {whose} {group}. Those belong {there}.
    - Keep {whose} {group} apart from the others, {there}.
    - Unlike the rest, {whose} {group} are stored {there}.
    - "One special case: put {whose} {group} {there}."
    - Do not mix {whose} {group} with the others. Their place is {there}.
    - As for {whose} {group}, those always go {there}.
  new exception:
    - From now on, {whose} {group} go {there}.
    - I have found a better place for {whose} {group}. Keep them {there}.
    - We are moving {whose} {group} again. They now belong {there}.
    - "A change for {whose} {group} only: put them {there} in future."
    - Starting today, the special place for {whose} {group} is {there}.
    - Please keep {whose} {group} {there} from here on.
    - Forget the old spot for {whose} {group}. It is {there} now.
    - The others stay as they are, but {whose} {group} now go {there}.
    - I have changed my mind about {whose} {group}. Store them {there}.
    - As of now, we put {whose} {group} away {there}.
  chat:
    - It looks like rain.
    - I slept badly last night.
    - The neighbours are away until the weekend.
    - What a long day it has been.
    - I must remember to ring my sister.
    - Is it only that time? I thought it was later.
    - The bus was late again.
    - I wonder what we will have for supper.
    - There was a fox in the garden this morning.
    - I have had the same song in my head all day.
    - It is getting dark earlier, is it not?
    - Somebody has left the landing light on.
    - I am going to sit down for five minutes.
    - They are digging up the road outside.
    - You are a great help, you know.
    - I could do with a holiday.
    - That film last night went on far too long.
    - My feet are freezing.
    - The shop on the corner has closed down.
    - I cannot think what I came in here for.
  remark:
    - I have always liked {it}.
    - "{it} could do with a wipe."
    - Where did we get {it}, I wonder?
    - I think {it} has seen better days.
    - Somebody once offered to buy {it}.
    - "{it} was cheaper than it looks."
    - I had a dream about {it}, of all things.
    - We had one like {it} years ago.
    - Funny how {it} keeps turning up.
    - I would not mind another like {it}.
  fetch:
    - Bring me {it}.
    - Please fetch {it}.
    - Could you get {it} for me?
    - I need {it}. Fetch it, please.
    - Would you be so kind as to bring me {it}?
    - I would like you to fetch {it}.
    - Get me {it}, please.
    - Can you bring me {it}?
    - Do me a favour and fetch {it}.
    - Let me have {it}, if you would.
  redo:
    - Part of the last job for the {name} did not get done at the time. Do just that part now.
    - Whatever you left undone in the last job for the {name}, do it now, and nothing else.
    - You did not quite finish the last job for the {name}. Do only the step that was missed.
    - Go back to the last job for the {name}, and do only what you failed to get done then.
    - One thing never arrived in the last job for the {name}. Take it there now.
    - Make up for what was left undone in the last job for the {name}. Do not repeat the rest.
    - In the last job for the {name}, one step was tried but not done. Please do that one.
    - Please complete the last job for the {name}. Leave out what you got done at the time.
    - The last job for the {name} ended with one step undone. See to that step alone.
    - Finish off the last job for the {name}, without redoing what worked in the end.
  do job:
    - Now do the job for the {name}.
    - It is time. Please do what I planned for the {name}.
    - You can go ahead with the job for the {name}.
    - Get things ready for the {name}, as agreed.
    - The moment has come for that job for the {name}.
    - Please carry out the job that is waiting for the {name}.
    - I am asking now. Do the job for the {name}.
    - Go on and see to the job for the {name}.
    - Start on what I asked of you for the {name}.
    - That job for the {name} is due. Off you go.
  it happens:
    - "{news} You know what to do."
    - "{news} Please do what I want done then."
    - "{news} Follow your standing order."
    - "{news} Do the usual."
    - "{news} I trust that you remember your orders."
    - "{news} Go ahead as instructed."
    - "{news} Do what you were told to do when that happens."
    - "{news} That is your cue."
    - "{news} See to it, as we arranged."
    - "{news} Act on what I told you."
  restore:
    - Put {it} back as things were just before the last {name}.
    - Please put {it} back, just as before the last {name} began.
    - I want {it} placed exactly as when the last {name} began.
    - Think back to the start of the last {name}, and put {it} back accordingly.
    - Could you put {it} back to how things stood as the last {name} started?
    - Set {it} back to how things were just before we had the last {name}.
    - Remember where we had {it} just before the last {name}? I want that again.
    - Restore {it} to the position from right before the last {name}.
    - Undo the last {name} for {it}. I mean the place from just before it began.
    - Take {it} back to where you saw {it} just before the last {name} got under way.
  this is:
    - This is {whose}. Put it away, please.
    - Please tidy this away. It is {whose}.
    - This one is {whose}, and it needs putting away.
    - Put this where it belongs. It is {whose}.
    - It is {whose}, this one. Would you take it to its proper place?
    - Could you put this away? It is {whose}.
    - This is {whose}. Could you tidy it away?
    - Put this in its proper place. It is {whose}.
    - Here is one that is {whose}. Put it where it goes.
    - Tidy this up, please. It happens to be {whose}.

# Parts of a request to fetch one of several look-alikes.
phrases:
  most used:
    - the {kind} that {who} chosen most often so far
    - the {kind} that {who} picked the most times in all
    - whichever {kind} {who} gone for most often overall
    - the {kind} that {who} used more times than any other
    - whichever {kind} {who} taken most often of all
  put after:
    - the {kind} that you put away {day}, right after the {other}
    - the {kind} that came straight after the {other} when you put things away {day}
    - whichever {kind} you put away next after the {other} {day}
    - the first {kind} that you put away after the {other} {day}
    - the {kind} that followed the {other} when you were putting things away {day}
  seen with:
    - the {kind} that was on the same piece of furniture the last time you saw the {other}
    - the {kind} that shared a surface with the {other} when you last saw the {other}
    - whichever {kind} stood with the {other} the last time you passed the {other}
    - the {kind} that you saw together with the {other}, the last time the {other} was about
    - whichever {kind} was with the {other} when you last had the {other} in view

# What a standing order waits for, and how the user later says that it has happened.
triggers:
  visitors come: Some friends are at the door.
  it rains: It has started to pour outside.
  I am ill: I have come down with a fever.
  the power fails: We have just had a blackout.
  the smoke alarm goes off: The fire detector is beeping.
  it snows: White flakes are falling outside.
  I work late: I will be stuck at the office until midnight.
  I bake: I am about to put a cake in the oven.
  there is a heatwave: It is thirty-eight degrees in the shade, for the third day.
  we go on holiday: We are off for two weeks at the seaside.
  the dog barks: Our spaniel is making a racket.
  there is a birthday: Someone in the family turns a year older today.
  a pipe leaks: Water is dripping from the plumbing.
  it is foggy: The mist is so thick that I cannot see the road.
  I go jogging: I am off for a run round the park.
  I get paid: My wages have just come in.
purposes: [picnic, photo, raffle, market, lesson, trip, concert, jumble sale, school play,
  exhibition, sleepover, barbecue, parade, wedding, quiz, fair, camp, charity stall, auction,
  marathon, carnival, open day, treasure hunt, talent show, hike, book club, fancy dress, regatta]
events: [eye test, spring clean, interview, brunch, games night, video call, inspection, haircut,
  dance practice, film night, yoga class, magic show, painting session, karaoke, science experiment]

colors: [red, orange, yellow, green, blue, purple, pink, white, black]
# Other names for a kind. None may also fit another kind in the catalogue.
names:
  sofa: [couch, settee]
  fridge: [refrigerator]
  countertop: [counter, worktop]
  cabinet: [cupboard]
  laundry basket: [washing basket, laundry hamper]
  dining table: [dinner table]
  side table: [end table]
  shelf: [shelves]
  sink: [basin]
  bread: [loaf]
  doughnut: [donut]
  jug: [pitcher]
  saucepan: [cooking pot]
  handkerchief: [hanky]
  shirt: [T-shirt]
  tie: [necktie]
  toilet paper: [toilet roll]
  soap bottle: [liquid soap, soap dispenser]
  perfume bottle: [perfume, scent bottle]
  notepad: [writing pad]
  tape dispenser: [sticky tape]
  teddy bear: [teddy]
  toy plane: [toy aeroplane]
  toy brick: [building block]
  rubber duck: [bath duck]
  wrench: [spanner]
  tape measure: [measuring tape]
  phone: [mobile, mobile phone]
  remote control: [remote, TV remote]
  game controller: [gamepad]
  computer mouse: [mouse]
  ping-pong paddle: [table tennis bat]
  bowling pin: [skittle]
  harmonica: [mouth organ]
  picture frame: [photo frame]
  hourglass: [sand timer]
  figurine: [statuette]
  feather duster: [duster]
  bucket: [pail]
