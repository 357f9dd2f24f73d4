# Every setting, with its default. A file given to --config changes some of them, and flags win.
format: 1

episodes: []           # Files or folders, relative to the settings file. With none, the demo.
arms: [blind, notes]   # blind, notes, notes-rewrite, frames, sectioned, textlog-oracle, full-oracle
agent: reference       # reference (rules), openai (any compatible server), external (your node)...
planner: stepwise      # stepwise, plan-first or ledger
clock: lockstep        # Or realtime, in which the world runs on while the model thinks.
world: builtin         # builtin (plain MuJoCo) or molmospaces
robot_dir: ""          # For molmospaces: a folder with a robot, in place of its download.
executor: instant      # instant (decisions only), scripted (inverse kinematics) or vla (a policy server)
navigation: auto       # teleport, drive, external, or auto: teleport for instant, and drive otherwise
perception: auto       # camera, detector, or auto: camera for an agent that takes images
done_mode: vlm         # The agent judges its own success. With oracle it is told, which is privileged.
seed: 0
repeats: 1
jobs: 1                # How many graphs work at once, under `sbench run`. Results do not depend on it.
limit:                 # Run a subset of at most N episodes, spread over the suite.

wrist_camera: true     # Show the wrist camera too, to an agent that takes images.
close_ups: true        # Under camera perception, add a frame that zooms in on each receptacle ahead.
passing_views: room    # In each room on the way: one frame (room), or one a receptacle (furniture).
frame_budget: 16       # How many frames the frames arm keeps.
memory_cap:            # How many entries of MEMORY.md the sectioned arm shows. Empty for all.
room_labels: true      # false: the agent is not told which room it is in.
ids_in_notes: true     # false: ids are taken out of what the agent writes.
bags: all              # Or failed: keep only the bags of failed queries, and of their contexts.
discovery: localhost   # Or subnet, to let ROS nodes on other machines see the graph.

model:                 # For the openai agent.
  name: ""
  base_url: http://127.0.0.1:8000/v1
  # The variable that holds the key; a key is never read from a file. If empty, it is OPENAI_API_KEY
  # for OpenAI, OPENAI_BASE_URL and loopback, and other servers get no key.
  api_key_env:
  api: auto            # chat, responses, or auto: chat, unless the server asks for the Responses API
  images: true
  max_images: 24       # More pictures than this are tiled.
  temperature:         # Empty leaves it to the server.
  max_tokens:          # The longest reply, thinking included. Empty leaves it to the server.
  context_window:      # In tokens, for a server that does not say.
  timeout_s: 600       # The deadline of one try.
  retries: 8
  rate_limit_wait_s: 900   # How long one request waits out rate limits, which use up no retries.
  system_role: true    # false puts the system text in the user message.
  extra_body: {}

writer: {}             # Any of the keys of model, for the calls that write memory.
judge: {}              # Likewise, for the calls that judge progress and answer about the scene.

progress:              # How the ledger planner judges a task.
  reward: vlm          # The judge's own estimate, or the name of an installed reward model.
  threshold: 0.8       # From this estimate up, the task is done.
  floor: 0.5           # From this one up, the judge is asked yes or no. Below it, retry.
  patience_s: 30       # A skill that handles things is canceled after this long,
  stall_samples: 5     # or after so many heartbeats
  stall_tolerance: 0.02   # that do not beat the best estimate by this much.

prices: {}             # By model name: {prompt: 0.25, cached: 0.03, completion: 2}, in USD a million tokens.
max_cost:              # Stop once a run folder has spent this many US dollars.

external_wait_s: 60       # How long an external agent may take to appear,
external_silence_s: 120   # and to reply, answer or run its next skill.

deadline_s: 60         # A scripted skill ends after this much motion, driving excluded.
stand_off: {min: 0.4, max: 1.0}   # Metres from the base to what it handles.

chunks:
  length: 8            # How many actions of a chunk are played before the next takes over.
  rate_hz:             # Empty for one action each 66 ms step.
  lead: 2              # The next chunk is asked for so many actions earlier; in real time, as needed.

policy:                # For the vla executor.
  name:                # In reports. Empty for the server's own name, or else its address.
  server_name:         # What the server must call itself. Empty to take that from the trial call.
  protocol: openpi     # Or molmospaces.
  url: ws://127.0.0.1:8000
  api_key_env: POLICY_API_KEY   # The variable that holds the key, if the server wants one.
  timeout_s: 60
  retries: 2
  steps_per_turn: 128     # Actions, after which the agent decides again.
  steps_per_object: 900   # Actions in a query, for each object that it needs moved.
  start_joints: [0, -0.785, 0, -2.356, 0, 1.571, 0]   # The arm's pose as a skill begins.
  joints:              # absolute, relative (changes) or velocity (-1 to 1). Required unless the server says.
  execute_horizon:     # Actions that a server buffers, if it gives one a reply. Empty to find out.
  full_speed: 3.0      # What a velocity of 1 means, in rad/s.
  gripper: binary      # Or continuous.
  gripper_threshold: 0.5   # Above this share of its range, a binary gripper closes.
  send_tail: false     # true: offer the unplayed actions, for real-time chunking.
  sentences:           # What the policy is told. docs/vla.md lists the fields.
    pick: pick up the {object}
    place: place the {object} {relation} the {receptacle}
    pick_and_place: pick up the {object} and place it {relation} the {receptacle}
    open: open the {receptacle}
    close: close the {receptacle}
