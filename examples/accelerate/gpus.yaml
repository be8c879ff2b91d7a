# One machine with four GPUs: accelerate launch --config_file examples/accelerate/gpus.yaml -m modeling_spare ...
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 1
num_processes: 4
