# Every setting, with its default. A file given to --config changes some of them, and flags win.
format: 1

episodes: []           # Files or folders, relative to the settings file. With none, the demo.
                       # A folder stands for its .yaml, .yml and .json files, other than
                       # *_metadata and *categories.
# blind, history, retrieval, files, scene-graph, frames, notes, notes-rewrite, sectioned, mem0,
# textlog-oracle or full-oracle. An entry may also give options, a budget, or a class of your own:
# {name: top5, use: "my_arm:MyArm", options: {k: 5}, budget: 2000}. --arms can choose among these.
arms: [blind, notes]
agent: reference       # reference (rules), openai (any compatible server), external (your node)...
planner: stepwise      # stepwise, plan-first or ledger
# With either of these, the file is a matrix: one run for each model and planner, in one folder.
planners:              # Such as [stepwise, ledger], in place of planner.
models:                # Such as [small, {name: big, base_url: URL}]. An entry changes keys of model.
clock: lockstep        # Or realtime, in which the world runs on while the model thinks.
world: builtin         # builtin (plain MuJoCo) or molmospaces
robot_dir: ""          # For molmospaces: a folder with a robot, in place of its download.
executor: instant      # instant (decisions only), scripted (inverse kinematics) or vla (a policy server)
navigation: auto       # teleport, drive, external, or auto: teleport for instant, and drive otherwise
perception: auto       # camera, detector, or auto: camera for an agent that takes images
done_mode: vlm         # The agent judges its own success. With oracle it is told, which is privileged.
seed: 0                # Seeds the agent. Houses have their own seeds.
repeats: 1             # At most 100.
jobs: 1                # How many graphs work at once, under `sbench run`. Results do not depend on it.
# Run at most N episodes, and always the same ones. Each family comes once, then each other kind of
# episode, and after that kinds keep to their shares of the suite. Houses take turns. Twins stay
# together, so an odd N may run one fewer. Only a limit of 1 parts a pair.
limit:

wrist_camera: true     # Show the wrist camera too, to an agent that takes images.
close_ups: true        # Under camera perception, add a frame that zooms in on each receptacle ahead.
passing_views: room    # In each room on the way: one frame (room), or one a receptacle (furniture).
                       # From a wide room's pose, a flat object covers only a few pixels.
frame_budget: 16       # How many frames the frames arm keeps.
memory_cap:            # How many entries of MEMORY.md the sectioned arm shows. Empty for all.
memory_budget:         # The most tokens of memory that the planner is shown. Empty for no limit.
room_labels: true      # false: every observation gives the room as `unknown`. The list of rooms
                       # remains, to navigate by. The reference agent needs the labels.
ids_in_notes: true     # false: ids are taken out of what the model writes, but not the spatial graph.
bags: all              # Or failed: keep only the bags of failed queries, and of their contexts.
                       # Other rows then have `bag: null`. A resumed run may change this.
cache: all             # What to share with other runs. With recordings, models are asked afresh.
                       # With none, each context is also simulated for every arm.
discovery: localhost   # Or subnet, to let ROS nodes on other machines see the graph.
                       # Then choose a ROS_DOMAIN_ID that no other machine's run uses.

model:                 # For the openai agent.
  name: ""
  # Loopback never goes through a proxy, and redirects are not followed. A query string, such as
  # Azure's ?api-version=, stays after the path.
  base_url: http://127.0.0.1:8000/v1
  # The variable that holds the key; a key is never read from a file. If empty, it is OPENAI_API_KEY
  # for OpenAI, OPENAI_BASE_URL and loopback, and other servers get no key.
  api_key_env:
  api: auto            # chat, responses, or auto: chat, unless the server asks for the Responses API
  images: true         # false: the model gets only the pictures' captions.
  # More pictures than this are tiled into sheets of at most 1280x1280 pixels, and none is dropped.
  # Each tile is numbered, and its caption stays in the text. The last picture is usually the
  # present view, so it is sent whole; with a limit of 1 it joins the sheet at its full size.
  max_images: 24
  temperature:         # Empty leaves it to the server.
  max_tokens:          # The longest reply, thinking included. Empty leaves it to the server.
  context_window:      # In tokens, for a server that does not say.
  timeout_s: 600       # The deadline of one try.
  # Further tries, after 0.5, 1, 2... s and at most 30 s apart. Three time-outs are enough once
  # their deadlines add up to 300 s.
  retries: 8
  rate_limit_wait_s: 900   # How long one request waits out rate limits, which use up no retries.
  system_role: true    # false puts the system text in the user message.
  extra_body: {}       # Fields to add or replace, such as {reasoning_effort: low}. null removes one.

writer: {}             # Any of the keys of model, for the calls that write memory.
judge: {}              # Likewise, for the calls that judge progress and answer about the scene.

# How the ledger planner judges a task. While a task's last skill runs, progress is also estimated at
# each heartbeat, and the skill is canceled and verified once the estimate reaches the threshold or
# stalls. Drives are never canceled. A call's own patience_s replaces the one here.
progress:
  reward: vlm          # The judge's own estimate, or the name of an installed reward model.
  threshold: 0.8       # From this estimate up, the task is done.
  floor: 0.5           # From this one up, the judge is asked yes or no. Below it, retry.
  patience_s: 30       # A skill that handles things is canceled after this long,
  stall_samples: 5     # or after so many heartbeats
  stall_tolerance: 0.02   # that do not beat the best estimate by this much.

prices: {}             # By model name: {prompt: 0.25, cached: 0.03, completion: 2}, in USD a million tokens.
max_cost:              # Stop once a run folder, or a whole matrix, has spent this many US dollars.

external_wait_s: 60       # How long an external agent may take to appear,
external_silence_s: 120   # and to reply, answer or run its next skill.

deadline_s: 60         # A scripted skill ends after this much motion, driving excluded.
# Metres from the base to what it handles: the object, the nearest free point of a receptacle, or the
# front of a door, clear of its swing. A receptacle with a door is approached within 50 degrees of
# its front. Before a policy's turn, a robot that is in range and faces the target within 15 degrees
# stays; otherwise the middle of the range, with room to turn, is preferred.
stand_off: {min: 0.4, max: 1.0}

# The next chunk is fetched while one plays, and the actions that were played meanwhile are skipped.
# In lockstep it takes effect after exactly `lead` actions, and the world waits for it. In real time
# it takes effect on arrival, `lead` grows to the turn's slowest reply, and a chunk that would run
# out is played more slowly, down to half speed.
chunks:
  length: 8            # How many actions of a chunk are played before the next takes over.
                       # Any more are a reserve.
  rate_hz:             # Empty for one action each 66 ms step. Physics follows it to within 2 ms.
  lead: 2              # The next chunk is asked for so many actions earlier, at most half a chunk.

policy:                # For the vla executor.
  name:                # In reports. Empty for the server's own name, or else its address.
  # What the server must call itself. If empty, the trial call takes it from the metadata:
  # model_name (or policy_name, name, model), with hf_repo, local_path or checkpoint.
  server_name:
  protocol: openpi     # Or molmospaces.
  url: ws://127.0.0.1:8000
  # The variable that holds the key, if the server wants one. It is sent as `Authorization: Api-Key
  # KEY`, and written nowhere. Proxy variables apply, except to loopback.
  api_key_env: POLICY_API_KEY
  timeout_s: 60        # For a whole reply. With an external agent, keep external_silence_s above it.
  retries: 2           # Each on a new connection, which loses a stateful policy's history.
  steps_per_turn: 128     # Actions, after which the agent decides again.
  steps_per_object: 900   # Actions in a query, for each object or door that it needs moved.
  # The arm's pose as a skill begins: MolmoSpaces' initial pose. [] keeps the carrying pose.
  start_joints: [0, -0.785, 0, -2.356, 0, 1.571, 0]
  # absolute, relative (changes) or velocity (-1 to 1). Required unless the server's metadata has
  # action_space, action_type or joints. The first 8 actions of each reply are checked, and it is a
  # fault if 6 of the latest 8 fit another space. These are refused:
  # - absolute: values within 1.25 that are over 1 rad from the arm's pose, or that pose in degrees;
  # - relative and velocity: values beyond 1.25 that lie near the arm's pose;
  # - relative: changes above both 0.3 rad an action and 4.5 rad/s;
  # - with the molmospaces protocol: a gripper command of exactly 1, since its range is 0 to 255.
  # Small changes cannot be told from slow velocities.
  joints:
  # Actions that a server buffers, if it gives one a reply. With absolute joints the trial call
  # measures it: it reports another angle of the first joint, and counts the replies until one starts
  # there. If no buffer shows, the length is this, or the metadata's, or 8. With other joints it
  # cannot be measured, so it must be given here or in the metadata.
  execute_horizon:
  # What a velocity of 1 means, in rad/s. 3 is DROID's 0.2 rad an action at 15 Hz. Actions are summed
  # as if the arm followed each exactly. A real arm lags, so lower this if a policy overshoots.
  full_speed: 3.0
  gripper: binary      # Or continuous.
  gripper_threshold: 0.5   # Above this share of its range, a binary gripper closes.
  # true: a request that is made while a chunk plays also has the two arguments of LeRobot's real-time
  # chunking. prev_chunk_left_over is the unplayed rows of the last reply, Nx8 in the server's units.
  # inference_delay is how many of them are expected to pass before the reply takes effect.
  send_tail: false
  # What the policy is told. {object} and {receptacle} are a colour and a kind, such as `red mug`.
  # Their parts are {object_color}, {object_kind}, {receptacle_color} and {receptacle_kind}, and
  # {relation} is `on` or `in`. A field that the verb lacks is refused. There are no ids, so only the
  # robot's position tells two red mugs apart.
  sentences:
    pick: pick up the {object}
    place: place the {object} {relation} the {receptacle}
    pick_and_place: pick up the {object} and place it {relation} the {receptacle}
    open: open the {receptacle}
    close: close the {receptacle}
