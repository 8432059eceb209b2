import django.core.validators
import django.db.models.deletion
import django.db.models.manager
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Project',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('slug', models.SlugField(error_messages={'unique': 'A project has this slug already. It may be in the bin.'}, help_text='Names the project in addresses and commands.', unique=True)),
                ('guidelines', models.TextField(blank=True, help_text='Annotators read these on their first visit, and when they change.', max_length=20000)),
                ('status', models.CharField(choices=[('open', 'Open'), ('paused', 'Paused: annotators are asked to come back later'), ('closed', 'Closed: annotators are told that the work is over')], default='open', max_length=10)),
                ('submission_cap', models.PositiveIntegerField(blank=True, help_text='Work stops when people have submitted this many images. Empty for no cap.', null=True, verbose_name='most submissions')),
                ('work_order', models.CharField(choices=[('gallery', 'Gallery order, which is the fastest to tag'), ('random', 'Random'), ('informative', 'The images that would teach the model most')], default='gallery', max_length=20, verbose_name='order of work')),
                ('open_vocabulary', models.BooleanField(default=True, verbose_name='annotators may create tags')),
                ('overlap', models.PositiveSmallIntegerField(default=1, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(50)], verbose_name='annotators an image')),
                ('adaptive', models.BooleanField(default=False, help_text='Two people see each image, and more only while it is in doubt.', verbose_name='stop early when they agree')),
                ('certainty', models.PositiveSmallIntegerField(default=85, help_text='A tag is in doubt below this confidence, and an image below this expected F1.', validators=[django.core.validators.MinValueValidator(51), django.core.validators.MaxValueValidator(99)], verbose_name='certainty, %')),
                ('consensus', models.CharField(choices=[('weighted', "Votes weighted by each person's record"), ('majority', 'Majority vote')], default='weighted', max_length=10)),
                ('gold_share', models.PositiveSmallIntegerField(default=10, help_text="How much of an annotator's work is unannounced gold, once you have marked some.", validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(50)], verbose_name='gold images, %')),
                ('practice_images', models.PositiveSmallIntegerField(default=0, help_text='Annotators first tag this many gold images, with feedback, to qualify.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(50)])),
                ('pass_mark', models.PositiveSmallIntegerField(default=50, help_text='The F1 score that qualifies.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100)], verbose_name='pass mark, %')),
                ('pause_suspects', models.CharField(choices=[('nobody', 'Nobody: only show them to me'), ('public', 'Those who came by a public link'), ('everyone', 'Any annotator')], default='public', help_text='People who accept everything, refuse everything or answer at random.', max_length=10, verbose_name='pause those who do not look')),
                ('suggestion_method', models.CharField(choices=[('none', 'None: search only'), ('rbm', 'Tags that occur together (RBM)'), ('local', 'Tags of nearby images'), ('paper', 'RBM and nearby images, half each'), ('fused', 'Fused: the picture, the answers and nearby images')], default='fused', max_length=20)),
                ('preannotation_method', models.CharField(choices=[('tagprop', 'TagProp'), ('lwtp', 'LWTP'), ('fused', 'Fused'), ('uploaded', 'Uploaded predictions')], default='fused', max_length=20, verbose_name='pre-annotation method')),
                ('rbm_threshold', models.PositiveSmallIntegerField(default=5, help_text='A tag enters the RBM once this many images have it.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(10000)], verbose_name='RBM threshold')),
                ('feature_set', models.CharField(choices=[('siglip', "SigLIP: much better, and reads the tags' names"), ('classic', 'Classic: colour and texture, with no download')], default='siglip', max_length=20)),
                ('encoder_folder', models.CharField(blank=True, help_text='A folder on the server with a copy of the SigLIP model. Leave this empty to have the model downloaded.', max_length=500, verbose_name='image model folder')),
                ('extractor', models.CharField(blank=True, editable=False, max_length=40)),
                ('feature_length', models.PositiveIntegerField(default=1, editable=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('deleted_at', models.DateTimeField(editable=False, null=True)),
            ],
            options={
                'ordering': ['name'],
                'default_manager_name': 'with_deleted',
            },
            managers=[
                ('with_deleted', django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name='Invitation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(editable=False, max_length=64, unique=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('role', models.CharField(choices=[('annotator', 'Annotator'), ('reviewer', 'Reviewer'), ('manager', 'Manager')], default='annotator', max_length=20)),
                ('expires_at', models.DateTimeField()),
                ('public', models.BooleanField(default=False)),
                ('consent', models.TextField(blank=True, help_text='What people agree to: what you record, what for, and whom they can ask.', max_length=20000, verbose_name='consent text')),
                ('most_people', models.PositiveIntegerField(default=100, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000)])),
                ('images_each', models.PositiveIntegerField(default=50, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000000)], verbose_name='images for each person')),
                ('completion_code', models.CharField(blank=True, help_text="Shown once a person's images are stored.", max_length=100)),
                ('completion_url', models.URLField(blank=True, help_text='Where they go then. People from Prolific are sent back there with the code.', max_length=500, validators=[django.core.validators.URLValidator(['http', 'https'])], verbose_name='completion address')),
                ('created_by', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='invitations', to='projects.project')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Revision',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='projects.project')),
                ('vocabulary', models.BigIntegerField(default=0)),
                ('order', models.BigIntegerField(default=0)),
                ('results', models.BigIntegerField(default=0)),
                ('training', models.BigIntegerField(default=0)),
                ('rules', models.BigIntegerField(default=0)),
                ('submissions', models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='LogEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('about', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='log', to='projects.project')),
            ],
            options={
                'verbose_name_plural': 'log entries',
            },
        ),
        migrations.CreateModel(
            name='TagGroup',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('exclusive', models.BooleanField(default=True, verbose_name='an image has at most one of them')),
                ('required', models.BooleanField(default=False, verbose_name='an image has at least one of them')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tag_groups', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Tag',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('key', models.TextField(editable=False)),
                ('description', models.CharField(blank=True, max_length=300)),
                ('proposed', models.BooleanField(default=False)),
                ('retired', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('created_by', models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('merged_into', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='projects.tag')),
                ('parent', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='projects.tag')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tags', to='projects.project')),
                ('group', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='tags', to='projects.taggroup')),
            ],
        ),
        migrations.CreateModel(
            name='Membership',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('annotator', 'Annotator'), ('reviewer', 'Reviewer'), ('manager', 'Manager')], default='annotator', max_length=20)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to='projects.project')),
            ],
            options={
                'verbose_name': 'member',
                'constraints': [models.UniqueConstraint(fields=('project', 'user'), name='one_role_each')],
            },
        ),
        migrations.CreateModel(
            name='Entrant',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(editable=False, max_length=64, unique=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('participant_id', models.CharField(blank=True, max_length=100)),
                ('study_id', models.CharField(blank=True, max_length=100)),
                ('session_id', models.CharField(blank=True, max_length=100)),
                ('completed_at', models.DateTimeField(null=True)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('invitation', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='entrants', to='projects.invitation')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='entrants', to='projects.project')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('project', 'user'), name='entered_once'), models.UniqueConstraint(condition=models.Q(('participant_id', ''), _negated=True), fields=('project', 'participant_id'), name='one_account_a_participant')],
            },
        ),
        migrations.CreateModel(
            name='Alias',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('key', models.TextField(editable=False)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
                ('tag', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='aliases', to='projects.tag')),
            ],
            options={
                'verbose_name_plural': 'aliases',
                'constraints': [models.UniqueConstraint(fields=('project', 'key'), name='one_alias_a_name')],
            },
        ),
        migrations.AddConstraint(
            model_name='tag',
            constraint=models.UniqueConstraint(fields=('project', 'key'), name='one_tag_a_name'),
        ),
    ]
